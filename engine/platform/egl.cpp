#include "core/text.hpp"
#include "platform/contexts.hpp"

#ifndef TEXELNET_EGL

std::shared_ptr<texelnet::gl::Device> texelnet::platform::open_egl(Api /*api*/) {
  fail(ErrorCode::no_device, "this build has no EGL");
}

std::shared_ptr<texelnet::gl::Device> texelnet::platform::share_egl(bool /*desktop*/) { return nullptr; }
void* texelnet::platform::current_egl_context() { return nullptr; }
void* texelnet::platform::egl_proc_address(const char* /*name*/) { return nullptr; }

#else

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <cstring>
#include <vector>

namespace texelnet::platform {
namespace {

bool lists(const char* extensions, const char* name) {
  return extensions != nullptr && std::strstr(extensions, name) != nullptr;
}

template <class Function>
Function egl_function(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// Each device. A driver that lists none picks one itself.
std::vector<EGLDisplay> candidate_displays() {
  const char* extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  const auto get_display = egl_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
  const auto query_devices = egl_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  std::vector<EGLDisplay> displays;
  if (lists(extensions, "EGL_EXT_platform_device") && query_devices != nullptr) {
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    query_devices(devices.size(), devices.data(), &count);
    for (int i = 0; i < count; ++i) displays.push_back(get_display(EGL_PLATFORM_DEVICE_EXT, devices.at(i), nullptr));
  }
  if (!displays.empty()) return displays;
  constexpr EGLenum surfaceless_platform = 0x31DD;
  return {lists(extensions, "EGL_MESA_platform_surfaceless") ? get_display(surfaceless_platform, nullptr, nullptr)
                                                             : eglGetDisplay(EGL_DEFAULT_DISPLAY)};
}

// What is current on this thread.
struct EglBinding {
  EGLenum api = eglQueryAPI();
  EGLDisplay display = eglGetCurrentDisplay();
  EGLSurface draw = eglGetCurrentSurface(EGL_DRAW);
  EGLSurface read = eglGetCurrentSurface(EGL_READ);
  EGLContext context = eglGetCurrentContext();
};

// The display is never terminated: EGL does not count its users, and the host may be one.
class EglContext : public gl::PlatformContext {
 public:
  EglContext(EGLDisplay display, bool desktop, EGLContext host = EGL_NO_CONTEXT)
      : display_(display), api_(desktop ? EGL_OPENGL_API : EGL_OPENGL_ES_API), shares_(host != EGL_NO_CONTEXT) {
    const std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                       desktop ? EGL_OPENGL_BIT : EGL_OPENGL_ES3_BIT_KHR, EGL_NONE};
    const std::array<EGLint, 7> core{EGL_CONTEXT_MAJOR_VERSION_KHR,
                                     4,
                                     EGL_CONTEXT_MINOR_VERSION_KHR,
                                     1,
                                     EGL_CONTEXT_OPENGL_PROFILE_MASK_KHR,
                                     EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT_KHR,
                                     EGL_NONE};
    const std::array<EGLint, 3> es{EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(display, wanted.data(), &config, 1, &count);
    const EGLenum api_before = eglQueryAPI();
    if (count > 0 && eglBindAPI(api_) == EGL_TRUE) {
      context_ = eglCreateContext(display, config, host, desktop ? core.data() : es.data());
    }
    eglBindAPI(api_before);
    if (context_ == EGL_NO_CONTEXT) {
      fail(ErrorCode::no_device, "EGL has no ", desktop ? "OpenGL 4.1" : "OpenGL ES 3.0", " context",
           shares_ ? " that can share the host's textures" : "");
    }
    if (!lists(eglQueryString(display, EGL_EXTENSIONS), "EGL_KHR_surfaceless_context")) {
      const std::array<EGLint, 5> size{EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
      surface_ = eglCreatePbufferSurface(display, config, size.data());
    }
  }

  ~EglContext() override {
    if (surface_ != EGL_NO_SURFACE) eglDestroySurface(display_, surface_);
    eglDestroyContext(display_, context_);
  }

  void* get_proc_address(const char* name) const override { return egl_function<void*>(name); }

  void enter() override {
    before_ = EglBinding();
    eglBindAPI(api_);
    if (eglMakeCurrent(display_, surface_, surface_, context_) == EGL_TRUE) return;
    const EGLint error = eglGetError();
    eglBindAPI(before_.api);
    fail(error == EGL_CONTEXT_LOST ? ErrorCode::context_lost : ErrorCode::no_device,
         "EGL cannot make its context current (error ", error, ")");
  }

  void leave() noexcept override {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglBindAPI(before_.api);
    if (before_.context != EGL_NO_CONTEXT) eglMakeCurrent(before_.display, before_.draw, before_.read, before_.context);
  }

  gl::Kinship kinship() const override { return shares_ ? gl::Kinship::shares_textures : gl::Kinship::unrelated; }

 private:
  EGLDisplay display_;
  EGLenum api_;
  bool shares_;
  EGLContext context_ = EGL_NO_CONTEXT;
  EGLSurface surface_ = EGL_NO_SURFACE;
  EglBinding before_;
};

}  // namespace

std::shared_ptr<gl::Device> open_egl(Api api) {
  std::shared_ptr<gl::Device> software;
  std::string problem = "EGL found no driver";
  for (EGLDisplay display : candidate_displays()) {
    if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) != EGL_TRUE) continue;
    for (const bool desktop : {false, true}) {
      if (api == (desktop ? Api::gles : Api::desktop)) continue;
      try {
        auto device = std::make_shared<gl::Device>(std::make_unique<EglContext>(display, desktop));
        if (!device->driver().capabilities.is_software()) return device;
        if (!software) software = device;
        break;
      } catch (const Error& error) {
        problem = error.what();
      }
    }
  }
  if (!software) fail(ErrorCode::no_device, problem);
  return software;
}

std::shared_ptr<gl::Device> share_egl(bool desktop) {
  const EglBinding host;
  if (host.context == EGL_NO_CONTEXT) return nullptr;
  return std::make_shared<gl::Device>(std::make_unique<EglContext>(host.display, desktop, host.context));
}

void* current_egl_context() { return eglGetCurrentContext(); }

void* egl_proc_address(const char* name) { return egl_function<void*>(name); }

}  // namespace texelnet::platform

#endif
