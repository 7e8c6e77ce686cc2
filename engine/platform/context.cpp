#include "texelnet/context.hpp"

#include "core/json_writer.hpp"
#include "core/system/files.hpp"
#include "platform/contexts.hpp"

namespace texelnet {
namespace {

constexpr const char* what_to_install =
    on_windows ? "Install your GPU's driver or, to run without a GPU, put Mesa's opengl32.dll beside the program"
               : "Install your GPU's driver or, to run without a GPU, Mesa: on Debian and Ubuntu, "
                 "sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri";

}  // namespace

Context Context::headless(Api api) {
  std::vector<std::string> problems;
  for (const auto open : {platform::open_egl, platform::open_glfw}) {
    try {
      return Context(open(api));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  fail(ErrorCode::no_device, "there is no usable OpenGL driver: ", join(problems, "; "), ". ", what_to_install);
}

Context Context::hidden_window(Api api) { return Context(platform::open_glfw(api)); }

Context Context::current(const std::function<void*(const char*)>& get_proc_address) {
  return Context(platform::adopt_current(get_proc_address));
}

void Context::abandon() const {
  require(device_ != nullptr, "the context was moved from");
  device_->abandon();
}

std::string Context::report() const {
  require(device_ != nullptr, "the context was moved from");
  const gl::Driver& driver = device_->driver();
  const DeviceLimits& can = driver.profile.limits;
  return Json::object({{"version", 1},
                       {"api", driver.desktop ? "desktop" : "gles"},
                       {"gl_version", driver.version},
                       {"vendor", driver.vendor},
                       {"renderer", driver.profile.renderer},
                       {"software", driver.profile.is_software()},
                       {"limits", Json::object({{"max_texture_size", can.max_texture_size},
                                                {"max_array_layers", can.max_array_layers},
                                                {"max_draw_buffers", can.max_draw_buffers},
                                                {"max_uniform_block_bytes", can.max_uniform_block_bytes},
                                                {"renders_fp16", can.renders_half},
                                                {"renders_fp32", can.renders_float},
                                                {"blends_fp32", can.blends_float}})}})
      .code;
}

}  // namespace texelnet
