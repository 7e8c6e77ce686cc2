#include "gl/driver.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/log.hpp"
#include "gl/constants.hpp"

namespace texelnet::gl {
namespace {

std::string or_empty(const char* string) { return string != nullptr ? string : ""; }

DeviceLimits ask_limits(const Functions& gl, const Driver& driver) {
  const auto get = [&](Enum name) { return get_integer(gl, name); };
  const bool renders_float = driver.desktop || driver.number >= 32 || driver.has("EXT_color_buffer_float");
  return {
      .max_texture_size = get(constant::max_texture_size),
      .max_array_layers = get(constant::max_array_texture_layers),
      .max_draw_buffers = std::min({get(constant::max_draw_buffers), get(constant::max_color_attachments), 8}),
      .max_uniform_block_bytes = get(constant::max_uniform_block_size),
      .uniform_block_alignment = std::max(get(constant::uniform_buffer_offset_alignment), 16),
      .renders_half = renders_float || driver.has("EXT_color_buffer_half_float"),
      .renders_float = renders_float,
      .blends_float = driver.desktop || (renders_float && driver.has("EXT_float_blend")),
      .stores_programs =
          gl.GetProgramBinary != nullptr && !driver.webgl && get(constant::num_program_binary_formats) > 0,
  };
}

int mesa_release_in(const std::string& version) {
  const std::size_t mark = version.find("Mesa ");
  return mark == std::string::npos ? 0 : std::atoi(&version[mark + 5]);
}

}  // namespace

int get_integer(const Functions& gl, Enum name) {
  int value = 0;
  gl.GetIntegerv(name, &value);
  return value;
}

Driver::Driver(const Functions& gl)
    : version(or_empty(gl.GetString(constant::version))),
      vendor(or_empty(gl.GetString(constant::vendor))),
      desktop(!version.starts_with("OpenGL ES")),
      webgl(contains(version, "WebGL")) {
  if (version.empty()) fail(ErrorCode::no_device, "no OpenGL context is current on this thread");
  number = 10 * get_integer(gl, constant::major_version) + get_integer(gl, constant::minor_version);
  if (number < (desktop ? 41 : 30)) {
    fail(ErrorCode::no_device, "texelnet needs OpenGL ES 3.0 or OpenGL 4.1, but the context is ", version);
  }
  for (int i = get_integer(gl, constant::num_extensions); i-- > 0;) {
    const std::string name = or_empty(gl.GetStringi(constant::extensions, i));
    extensions.insert(name.starts_with("GL_") ? name.substr(3) : name);
  }

  const Enum renderer = has("WEBGL_debug_renderer_info") ? constant::unmasked_renderer_webgl : constant::renderer;
  profile = DeviceProfile(or_empty(gl.GetString(renderer)), ask_limits(gl, *this), mesa_release_in(version));
  write_log(LogTag::gl, version, " on ", profile.renderer, ", from ", vendor);

  // Many phones list only the older extension, yet accept the newer one in a shader.
  samples_external = has("OES_EGL_image_external_essl3") || (!desktop && has("OES_EGL_image_external"));
  const bool is_robust = desktop ? number >= 45 : number >= 32 || has("EXT_robustness");
  reports_resets =
      is_robust && get_integer(gl, constant::reset_notification_strategy) == constant::lose_context_on_reset;
  // Whatever name a browser gives, it may run on ANGLE: see Workarounds::never_invalidate.
  const bool may_be_angle = webgl || contains(version, "ANGLE");
  can_invalidate = gl.InvalidateFramebuffer != nullptr && (!desktop || number >= 43) && !may_be_angle;
  compiles_in_parallel = has("KHR_parallel_shader_compile") || has("ARB_parallel_shader_compile");
}

}  // namespace texelnet::gl
