#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gl/driver.hpp"
#include "gl/functions.hpp"

namespace texelnet::gl {

class Program;

// A GL context, as its platform knows it.
class PlatformContext {
 public:
  PlatformContext() = default;
  PlatformContext(const PlatformContext&) = delete;
  PlatformContext& operator=(const PlatformContext&) = delete;
  virtual ~PlatformContext() = default;

  virtual void* get_proc_address(const char* name) const = 0;

  // Makes it current on this thread, and puts back what was current before.
  virtual void enter() = 0;
  virtual void leave() noexcept = 0;
};

enum class ObjectKind { texture, buffer, framebuffer, vertex_array, shader, program };

// A GL context, and what its engines share.
class Device {
 public:
  // Every GL call is made inside one of these. It holds the context for this thread. Scopes nest.
  class Scope {
   public:
    explicit Scope(Device& device);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Device& device_;
    std::lock_guard<std::recursive_mutex> lock_;
  };

  explicit Device(std::unique_ptr<PlatformContext> context);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const Functions& gl() const { return *functions_; }
  const Driver& driver() const { return *driver_; }

  // The program of this GLSL, which has no version line. Engines share it for as long as one holds it.
  std::shared_ptr<Program> program(const std::string& vertex, const std::string& fragment);

  // Throws if a GL call has failed. `doing` completes "while ...".
  void check(const char* doing) const;

  // Waits until the GPU has done all that it was given.
  void wait() const { gl().Finish(); }

  // Deletes an object when the next scope ends. It is safe on any thread, in a scope or not.
  void discard(ObjectKind kind, Name name) noexcept;

 private:
  void delete_discarded() noexcept;

  std::unique_ptr<PlatformContext> context_;
  std::unique_ptr<Functions> functions_;
  std::unique_ptr<Driver> driver_;
  std::recursive_mutex mutex_;
  int open_scopes_ = 0;
  std::map<std::string, std::weak_ptr<Program>> programs_;
  std::vector<std::pair<ObjectKind, Name>> discarded_;
};

// Owns one GL object. The device must outlive it.
class Object {
 public:
  // Makes a texture, a buffer, a framebuffer, a vertex array or a program.
  Object(Device& device, ObjectKind kind);
  Object(Device& device, ObjectKind kind, Name name) : device_(&device), kind_(kind), name_(name) {}
  Object(Object&& other) noexcept : Object(*other.device_, other.kind_, other.name_) { other.name_ = 0; }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  Object& operator=(Object&&) = delete;
  ~Object() { device_->discard(kind_, name_); }

  Name name() const { return name_; }
  Device& device() const { return *device_; }
  const Functions& gl() const { return device_->gl(); }

 private:
  Device* device_;
  ObjectKind kind_;
  Name name_ = 0;
};

}  // namespace texelnet::gl
