#pragma once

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

  /// The driver and its limits, as JSON with a "version" field. See docs/reports.md.
  std::string report() const;

 private:
  friend class Engine;
  explicit Context(std::shared_ptr<gl::Device> device) : device_(std::move(device)) {}
  std::shared_ptr<gl::Device> device_;
};

}  // namespace texelnet
