#include "imitation/imitation.hpp"

#include <GLES3/gl3.h>

#include <map>
#include <stdexcept>
#include <vector>

namespace texelnet::test {
namespace {

Imitation imitated;
GetProcAddress real_function = nullptr;

#define REAL(name) reinterpret_cast<decltype(&name)>(real_function(#name))

struct Allocation {
  GLsizei width;
  GLsizei height;
  GLsizei layers;
  GLenum format;
  GLenum type;
};

std::map<GLint, Allocation> allocations;  // By the texture's name.

GLint bound(GLenum binding) {
  GLint name = 0;
  REAL(glGetIntegerv)(binding, &name);
  return name;
}

const GLubyte* get_string(GLenum name) {
  if (name != GL_RENDERER || imitated.renderer.empty()) return REAL(glGetString)(name);
  return reinterpret_cast<const GLubyte*>(imitated.renderer.c_str());
}

const GLubyte* get_extension(GLenum name, GLuint index) {
  const GLubyte* extension = REAL(glGetStringi)(name, index);
  const bool is_hidden = imitated.lacks_extension == reinterpret_cast<const char*>(extension);
  return is_hidden ? reinterpret_cast<const GLubyte*>("GL_hidden") : extension;
}

// Without the uniform, which is 0, Mesa would turn the products back into a selection.
constexpr const char* interpolating_mix = R"(
uniform float opaque_zero;
#define WRONG_MIX(T, B) T wrong_mix(T a, T b, T t) { return mix(a, b, t); } T wrong_mix(T a, T b, B t) { return a * (1.0 - T(t) + opaque_zero) + b * (T(t) + opaque_zero); }
#define SCALAR_MIX(T) T wrong_mix(T a, T b, float t) { return mix(a, b, t); }
WRONG_MIX(float, bool) WRONG_MIX(vec2, bvec2) WRONG_MIX(vec3, bvec3) WRONG_MIX(vec4, bvec4)
SCALAR_MIX(vec2) SCALAR_MIX(vec3) SCALAR_MIX(vec4)
#define mix wrong_mix
)";

constexpr const char* wrong_abs = R"(
#define WRONG_ABS(T, I) T wrong_abs(T a) { return abs(a); } I wrong_abs(I a) { return a; }
WRONG_ABS(float, int) WRONG_ABS(vec2, ivec2) WRONG_ABS(vec3, ivec3) WRONG_ABS(vec4, ivec4)
#define abs wrong_abs
)";

void shader_source(GLuint shader, GLsizei /*count*/, const GLchar* const* parts, const GLint* /*lengths*/) {
  std::string source = parts[0];
  const std::string after = "precision highp int;";
  if (const std::size_t at = source.find(after); at != std::string::npos) {
    if (imitated.mix_interpolates) source.insert(at + after.size(), interpolating_mix);
    if (imitated.abs_of_int_is_wrong) source.insert(at + after.size(), wrong_abs);
  }
  const char* start = source.c_str();
  REAL(glShaderSource)(shader, 1, &start, nullptr);
}

void allocate_2d(GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height, GLint border, GLenum format,
                 GLenum type, const void* texels) {
  allocations[bound(GL_TEXTURE_BINDING_2D)] = {width, height, 1, format, type};
  REAL(glTexImage2D)(target, level, internal, width, height, border, format, type, texels);
}

void allocate_3d(GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height, GLsizei layers,
                 GLint border, GLenum format, GLenum type, const void* texels) {
  allocations[bound(GL_TEXTURE_BINDING_2D_ARRAY)] = {width, height, layers, format, type};
  REAL(glTexImage3D)(target, level, internal, width, height, layers, border, format, type, texels);
}

bool is_dropped(GLenum binding, GLsizei rows) {
  return imitated.drops_whole_uploads && bound(GL_PIXEL_UNPACK_BUFFER_BINDING) != 0 && rows > 1 &&
         rows == allocations.at(bound(binding)).height;
}

void upload_2d(GLenum target, GLint level, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
               const void* texels) {
  if (is_dropped(GL_TEXTURE_BINDING_2D, height)) return;
  REAL(glTexSubImage2D)(target, level, x, y, width, height, format, type, texels);
}

void upload_3d(GLenum target, GLint level, GLint x, GLint y, GLint layer, GLsizei width, GLsizei height, GLsizei layers,
               GLenum format, GLenum type, const void* texels) {
  if (is_dropped(GL_TEXTURE_BINDING_2D_ARRAY, height)) return;
  REAL(glTexSubImage3D)(target, level, x, y, layer, width, height, layers, format, type, texels);
}

void invalidate(GLenum target, GLsizei count, const GLenum* attachments) {
  REAL(glInvalidateFramebuffer)(target, count, attachments);
  if (!imitated.invalidating_clears_every_layer) return;
  GLint texture = 0;
  REAL(glGetFramebufferAttachmentParameteriv)(target, attachments[0], GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &texture);
  const auto [width, height, layers, format, type] = allocations.at(texture);
  const std::vector<char> zeros(std::size_t{16} * width * height * layers);
  const GLint before = bound(GL_TEXTURE_BINDING_2D_ARRAY);
  REAL(glBindTexture)(GL_TEXTURE_2D_ARRAY, texture);
  REAL(glTexSubImage3D)(GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, width, height, layers, format, type, zeros.data());
  REAL(glBindTexture)(GL_TEXTURE_2D_ARRAY, before);
}

#undef REAL

}  // namespace

Imitation imitation_of(std::string_view driver) {
  const std::map<std::string_view, Imitation> known{
      {"chrome-android", {.renderer = "ANGLE (ARM, Mali-G78, OpenGL ES 3.2)", .invalidating_clears_every_layer = true}},
      {"chrome-mac",
       {.renderer = "ANGLE (Apple, ANGLE Metal Renderer: Apple M1, Unspecified Version)",
        .invalidating_clears_every_layer = true}},
      {"chrome-windows",
       {.renderer = "ANGLE (Qualcomm, Qualcomm(R) Adreno(TM) X1-85 GPU Direct3D11 vs_5_0 ps_5_0, D3D11)",
        .invalidating_clears_every_layer = true}},
      {"safari",
       {.renderer = "Apple GPU",
        .lacks_extension = "GL_EXT_float_blend",
        .invalidating_clears_every_layer = true,
        .mix_interpolates = true}},
      {"intel-mac", {.renderer = "Intel(R) Iris(TM) Plus Graphics 655", .abs_of_int_is_wrong = true}},
      {"mali", {.renderer = "Mali-G57", .lacks_extension = "GL_EXT_float_blend"}},
      {"adreno", {.renderer = "Adreno (TM) 630"}},
      {"adreno-4xx", {.renderer = "Adreno (TM) 420", .invalidating_clears_every_layer = true}},
      {"powervr",
       {.renderer = "PowerVR Rogue GE8320", .lacks_extension = "GL_EXT_float_blend", .drops_whole_uploads = true}},
  };
  const auto found = known.find(driver);
  if (found == known.end()) throw std::invalid_argument("there is no imitation of " + std::string(driver));
  return found->second;
}

void imitate(const Imitation& imitation, GetProcAddress real) {
  imitated = imitation;
  real_function = real;
}

void* imitated_function(const char* name) {
  static const std::map<std::string_view, void*> replaced{
      {"glGetString", reinterpret_cast<void*>(get_string)},
      {"glGetStringi", reinterpret_cast<void*>(get_extension)},
      {"glShaderSource", reinterpret_cast<void*>(shader_source)},
      {"glTexImage2D", reinterpret_cast<void*>(allocate_2d)},
      {"glTexImage3D", reinterpret_cast<void*>(allocate_3d)},
      {"glTexSubImage2D", reinterpret_cast<void*>(upload_2d)},
      {"glTexSubImage3D", reinterpret_cast<void*>(upload_3d)},
      {"glInvalidateFramebuffer", reinterpret_cast<void*>(invalidate)},
  };
  const auto found = replaced.find(name);
  return found != replaced.end() ? found->second : real_function(name);
}

}  // namespace texelnet::test
