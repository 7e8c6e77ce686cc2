#include "gl/driver.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "gl/constants.hpp"

namespace texelnet::gl {
namespace {

std::string or_empty(const char* string) { return string != nullptr ? string : ""; }

}  // namespace

int get_integer(const Functions& gl, Enum name) {
  int value = 0;
  gl.GetIntegerv(name, &value);
  return value;
}

Driver::Driver(const Functions& gl)
    : version(or_empty(gl.GetString(constant::version))), vendor(or_empty(gl.GetString(constant::vendor))) {
  if (version.empty()) fail(ErrorCode::no_device, "no OpenGL context is current on this thread");
  const bool desktop = version.rfind("OpenGL ES", 0) != 0;
  number = 10 * get_integer(gl, constant::major_version) + get_integer(gl, constant::minor_version);
  if (number < (desktop ? 41 : 30)) {
    fail(ErrorCode::no_device, "texelnet needs OpenGL ES 3.0 or OpenGL 4.1, but the context is ", version);
  }
  for (int i = get_integer(gl, constant::num_extensions); i-- > 0;) {
    const std::string name = or_empty(gl.GetStringi(constant::extensions, i));
    extensions.insert(name.rfind("GL_", 0) == 0 ? name.substr(3) : name);
  }

  Capabilities& can = capabilities;
  const bool masked = has("WEBGL_debug_renderer_info");
  can.renderer = or_empty(gl.GetString(masked ? constant::unmasked_renderer_webgl : constant::renderer));
  write_log(LogTag::gl, version, " on ", can.renderer, ", from ", vendor);
  can.desktop = desktop;
  can.max_texture_size = get_integer(gl, constant::max_texture_size);
  can.max_array_layers = get_integer(gl, constant::max_array_texture_layers);
  can.max_draw_buffers =
      std::min({get_integer(gl, constant::max_draw_buffers), get_integer(gl, constant::max_color_attachments), 8});
  can.max_uniform_block_bytes = get_integer(gl, constant::max_uniform_block_size);
  can.uniform_block_alignment = std::max(get_integer(gl, constant::uniform_buffer_offset_alignment), 16);
  can.renders_float = desktop || number >= 32 || has("EXT_color_buffer_float");
  can.renders_half = can.renders_float || has("EXT_color_buffer_half_float");
  can.blends_float = desktop || (can.renders_float && has("EXT_float_blend"));
  webgl = version.find("WebGL") != std::string::npos;
  samples_external = has("OES_EGL_image_external_essl3");
  const bool is_robust = desktop ? number >= 45 : number >= 32 || has("EXT_robustness");
  reports_resets =
      is_robust && get_integer(gl, constant::reset_notification_strategy) == constant::lose_context_on_reset;
  can.stores_programs =
      gl.GetProgramBinary != nullptr && !webgl && get_integer(gl, constant::num_program_binary_formats) > 0;
  invalidates = gl.InvalidateFramebuffer != nullptr && (!desktop || number >= 43);
  compiles_in_parallel = has("KHR_parallel_shader_compile") || has("ARB_parallel_shader_compile");
}

}  // namespace texelnet::gl
