#pragma once

#include <functional>
#include <memory>
#include <string>

#include "texelnet/export.hpp"

namespace texelnet {

namespace gl {
class Device;
}  // namespace gl

/// Which flavour of OpenGL a new context has.
enum class Api {
  any,      ///< OpenGL ES where the driver has it, else desktop OpenGL.
  gles,     ///< OpenGL ES 3.0 or later.
  desktop,  ///< Desktop OpenGL 4.1 core or later.
};

/// An OpenGL context, and the programs that its engines share. Copies refer to the same context, and engines keep
/// it alive. One that texelnet made is current only during texelnet's calls, which may come from any thread
/// and take turns.
class TEXELNET_API Context {
 public:
  /// A context that shows nothing: through EGL, on a hardware device if there is one; failing that, hidden_window().
  static Context headless(Api api = Api::any);

  /// A context in a hidden GLFW window, as macOS needs. Make it, and let go of it, on the main thread.
  static Context hidden_window(Api api = Api::any);

  /// Adopts the OpenGL ES 3.0, OpenGL 4.1 or WebGL2 context that is current on this thread. It must be current in every
  /// later call: on any thread if it is EGL's, else on this one. `get_proc_address` is called only during this call.
  /// Without it, EGL's is used, or Emscripten's in a browser. See docs/embedding.md.
  static Context current(const std::function<void*(const char*)>& get_proc_address = {});

  /// The same, for a function such as eglGetProcAddress or glfwGetProcAddress.
  template <class Address>
  static Context current(Address (*get_proc_address)(const char*)) {
    return current([=](const char* name) { return reinterpret_cast<void*>(get_proc_address(name)); });
  }

  /// Says that the GL context is gone. Its engines then fail with context_lost, and never call GL again, not even when
  /// they are destroyed.
  void abandon() const;

  /// The driver and its limits, as JSON with a "version" field. See docs/options.md.
  std::string report() const;

 private:
  friend class Engine;
  friend class Worker;
  explicit Context(std::shared_ptr<gl::Device> device) : device_(std::move(device)) {}
  std::shared_ptr<gl::Device> device_;
};

}  // namespace texelnet
