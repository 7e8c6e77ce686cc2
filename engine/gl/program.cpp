#include "gl/program.hpp"

#include <cstdio>
#include <cstdlib>

#include "core/text.hpp"
#include "gl/constants.hpp"

namespace texelnet::gl {
namespace {

// For checking the generated GLSL with other compilers.
void dump_if_asked(const std::string& source, const char* extension) {
  const char* folder = std::getenv("TEXELNET_DUMP_SHADERS");  // NOLINT(concurrency-mt-unsafe)
  if (folder == nullptr) return;
  const std::string path = text(folder, "/", std::hash<std::string>()(source) >> 1, ".", extension);
  if (std::FILE* file = std::fopen(path.c_str(), "w")) {
    std::fputs(source.c_str(), file);
    std::fclose(file);
  }
}

template <class GetLog>
std::string log_of(GetLog get_log, Name name) {
  std::string log(2000, '\0');
  int length = 0;
  get_log(name, static_cast<int>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

}  // namespace

Program::Program(Device& device, const std::string& vertex, const std::string& fragment)
    : object_(device, ObjectKind::program) {
  const Functions& gl = device.gl();
  const char* version = device.driver().capabilities.desktop ? "#version 410 core\n" : "#version 300 es\n";
  for (const Enum stage : {constant::vertex_shader, constant::fragment_shader}) {
    const std::string source = version + (stage == constant::vertex_shader ? vertex : fragment);
    dump_if_asked(source, stage == constant::vertex_shader ? "vert" : "frag");
    const Name shader = shaders_.emplace_back(device, ObjectKind::shader, gl.CreateShader(stage)).name();
    const char* start = source.c_str();
    gl.ShaderSource(shader, 1, &start, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(name(), shader);
  }
  gl.LinkProgram(name());
}

bool Program::ready() const {
  int done = 1;
  if (!finished_ && object_.device().driver().compiles_in_parallel) {
    object_.gl().GetProgramiv(name(), constant::completion_status, &done);
  }
  return done != 0;
}

void Program::finish(int samplers) {
  if (finished_) return;
  const Functions& gl = object_.gl();
  int linked = 0;
  gl.GetProgramiv(name(), constant::link_status, &linked);
  if (linked == 0) {
    object_.device().check("compiling a shader");
    std::string log;
    for (const Object& shader : shaders_) log += log_of(gl.GetShaderInfoLog, shader.name());
    fail(ErrorCode::driver, "the driver rejected its shader:\n",
         log.empty() ? log_of(gl.GetProgramInfoLog, name()) : log);
  }
  shaders_.clear();
  gl.UseProgram(name());
  for (int unit = 0; unit < samplers; ++unit) gl.Uniform1i(location(text("texture", unit).c_str()), unit);
  finished_ = true;
}

}  // namespace texelnet::gl
