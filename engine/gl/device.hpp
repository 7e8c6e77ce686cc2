#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/cache_folder.hpp"
#include "gl/driver.hpp"
#include "gl/functions.hpp"
#include "gl/shared_store.hpp"

namespace texelnet::gl {

class HostState;
class Program;
class Texture;
struct UniformRange;

// How one of our contexts is related to that of the host program.
enum class HostRelation { unrelated, shares_textures, adopted };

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

  virtual HostRelation host_relation() const { return HostRelation::unrelated; }
};

enum class ObjectKind { texture, buffer, framebuffer, vertex_array, sampler, shader, program, query };

// What a scope does about the state of an adopted context.
enum class Entry {
  checked,    // As restoring, and it clears the host's errors so that check() sees only ours.
  restoring,  // Sets our state, and puts the host's back.
  replacing,  // Sets our state, and leaves it.
  looking,    // Changes no state.
};

// A GL context, and what its engines share.
class Device {
 public:
  // Every GL call is made inside one of these. It holds the context for this thread. Scopes nest.
  class Scope {
   public:
    explicit Scope(Device& device, Entry entry = Entry::checked);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Device& device_;
    std::lock_guard<std::recursive_mutex> lock_;
    bool holds_state_ = false;
  };

  explicit Device(std::unique_ptr<PlatformContext> context);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const Functions& gl() const { return *functions_; }
  const Driver& driver() const { return *driver_; }
  HostRelation host_relation() const { return context_->host_relation(); }

  // The program of this GLSL, which has no version line. Engines share it for as long as one holds it.
  std::shared_ptr<Program> program(const std::string& vertex, const std::string& fragment, const CacheFolder& cache);

  // Throws if a GL call has failed. `doing` completes "while ...".
  void check(const char* doing) const;

  void clear_errors() const;

  // On PowerVR Rogue, it is unsafe to change context while a framebuffer is bound.
  void unbind_framebuffers() const noexcept;

  // From here on, no scope can be opened.
  void abandon();

  // Sends the draws so far to the GPU.
  void flush() const { gl().Flush(); }

  // Waits until the GPU has done all that it was given.
  void wait() const { gl().Finish(); }

  // Deletes an object when the next scope ends. It is safe on any thread, in a scope or not.
  void discard(ObjectKind kind, Name name) noexcept;
  void discard(Sync fence) noexcept;

  // Constants, by a hash of their contents; and how each layer's weights are laid out. A scope guards these.
  SharedStore<Texture> textures;
  SharedStore<UniformRange> uniforms;
  SharedStore<std::string> weight_layouts;

 private:
  bool was_reset() const;
  void delete_discarded() noexcept;

  std::unique_ptr<PlatformContext> context_;
  std::unique_ptr<Functions> functions_;
  std::unique_ptr<Driver> driver_;
  std::recursive_mutex mutex_;
  int open_scopes_ = 0;
  mutable bool lost_ = false;
  std::unique_ptr<HostState> host_state_;  // Of an adopted context.
  std::map<std::string, std::weak_ptr<Program>> programs_;

  std::vector<std::pair<ObjectKind, Name>> discarded_;
  std::vector<Sync> discarded_fences_;
};

// Owns one GL object. The device must outlive it.
class Object {
 public:
  // Makes a texture, a buffer, a framebuffer, a vertex array, a sampler or a program.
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
