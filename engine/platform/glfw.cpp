#include "core/system/wgl_binding.hpp"
#include "core/text.hpp"
#include "platform/contexts.hpp"

#ifndef TEXELNET_GLFW

std::shared_ptr<texelnet::gl::Device> texelnet::platform::open_glfw(Api /*api*/) {
  fail(ErrorCode::no_device, "this build has no GLFW");
}

std::shared_ptr<texelnet::gl::Device> texelnet::platform::share_glfw(bool /*desktop*/) { return nullptr; }

#else

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace texelnet::platform {
namespace {

[[noreturn]] void fail_in_glfw(const char* what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  fail(ErrorCode::no_device, "GLFW cannot ", what, " (", cause != nullptr ? cause : "no cause given", ")");
}

GLFWwindow* create_hidden_window(bool desktop, bool reports_resets, GLFWwindow* host) {
  glfwDefaultWindowHints();
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_CLIENT_API, desktop ? GLFW_OPENGL_API : GLFW_OPENGL_ES_API);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, desktop ? 4 : 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, desktop ? 1 : 0);
  if (reports_resets) glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
  if (desktop) {
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);  // macOS has no other kind.
  }
  GLFWwindow* window = glfwCreateWindow(1, 1, "texelnet", nullptr, host);
  glfwDefaultWindowHints();
  return window;
}

// Contexts that share must agree on whether they are told of a reset. One of our own asks to be, and does without where
// the driver cannot tell.
GLFWwindow* create_glfw_context(bool desktop, GLFWwindow* host) {
  if (host != nullptr) {
    const bool reports_resets = glfwGetWindowAttrib(host, GLFW_CONTEXT_ROBUSTNESS) == GLFW_LOSE_CONTEXT_ON_RESET;
    return create_hidden_window(desktop, reports_resets, host);
  }
  GLFWwindow* window = create_hidden_window(desktop, true, nullptr);
  return window != nullptr ? window : create_hidden_window(desktop, false, nullptr);
}

// GLFW is never terminated, since the host may use it too.
class GlfwContext : public gl::PlatformContext {
 public:
  explicit GlfwContext(Api api, GLFWwindow* host = nullptr) : shares_(host != nullptr) {
    const WglBinding hosts = WglBinding::current();
    if (glfwInit() != GLFW_TRUE) fail_in_glfw("start");
    if (api != Api::desktop) window_ = create_glfw_context(false, host);
    if (api != Api::gles && window_ == nullptr) window_ = create_glfw_context(true, host);
    hosts.restore();
    if (window_ == nullptr) fail_in_glfw("make a context");
  }

  ~GlfwContext() override { glfwDestroyWindow(window_); }

  void* get_proc_address(const char* name) const override { return reinterpret_cast<void*>(glfwGetProcAddress(name)); }

  void enter() override {
    before_ = glfwGetCurrentContext();
    wgl_before_ = WglBinding::current();
    glfwMakeContextCurrent(window_);
    if (glfwGetCurrentContext() != window_) fail_in_glfw("make its context current");
  }

  void leave() noexcept override {
    glfwMakeContextCurrent(before_);
    wgl_before_.restore();
  }

  gl::HostRelation host_relation() const override {
    return shares_ ? gl::HostRelation::shares_textures : gl::HostRelation::unrelated;
  }

 private:
  bool shares_;
  WglBinding wgl_before_;
  GLFWwindow* window_ = nullptr;
  GLFWwindow* before_ = nullptr;
};

}  // namespace

std::shared_ptr<gl::Device> open_glfw(Api api) {
  return std::make_shared<gl::Device>(std::make_unique<GlfwContext>(api));
}

std::shared_ptr<gl::Device> share_glfw(bool desktop) {
  GLFWwindow* host = glfwGetCurrentContext();
  if (host == nullptr) return nullptr;
  return std::make_shared<gl::Device>(std::make_unique<GlfwContext>(desktop ? Api::desktop : Api::gles, host));
}

}  // namespace texelnet::platform

#endif
