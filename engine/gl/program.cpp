#include "gl/program.hpp"

#include <cstring>

#include "core/system/files.hpp"
#include "core/system/process.hpp"
#include "core/text.hpp"
#include "gl/constants.hpp"

namespace texelnet::gl {
namespace {

// For checking the generated GLSL with other compilers.
void dump_if_asked(const std::string& source, const char* extension) {
  const std::string folder = environment("TEXELNET_DUMP_SHADERS");
  if (!folder.empty()) try_to_replace_file(text(folder, "/", stable_hash(source), ".", extension), source);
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

Program::Program(Device& device, const std::string& vertex, const std::string& fragment, CacheFolder cache)
    : object_(device, ObjectKind::program), cache_(std::move(cache)) {
  const Functions& gl = device.gl();
  if (cache_.is_enabled()) {
    cache_key_ = device.driver().identity() + vertex + fragment;
    if (load_binary()) return;
    gl.ProgramParameteri(name(), constant::program_binary_retrievable_hint, 1);
  }
  const char* version = device.driver().desktop ? "#version 410 core\n" : "#version 300 es\n";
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

// An entry is the binary's format, and then the binary.
bool Program::load_binary() {
  const std::optional<std::string> entry = cache_.read("program", cache_key_);
  Enum format = 0;
  if (!entry || entry->size() <= sizeof format) return false;
  std::memcpy(&format, entry->data(), sizeof format);
  const Functions& gl = object_.gl();
  gl.ProgramBinary(name(), format, entry->data() + sizeof format, static_cast<int>(entry->size() - sizeof format));
  int linked = 0;
  gl.GetProgramiv(name(), constant::link_status, &linked);
  if (linked == 0) gl.GetError();  // A driver may refuse any binary, and we compile instead.
  return linked != 0;
}

void Program::store_binary() const {
  int length = 0;
  object_.gl().GetProgramiv(name(), constant::program_binary_length, &length);
  if (length <= 0) return;
  Enum format = 0;
  std::string entry(sizeof format + length, '\0');
  object_.gl().GetProgramBinary(name(), length, nullptr, &format, entry.data() + sizeof format);
  std::memcpy(entry.data(), &format, sizeof format);
  cache_.write("program", cache_key_, entry);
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
         Lines{log.empty() ? log_of(gl.GetProgramInfoLog, name()) : log});
  }
  if (cache_.is_enabled() && !shaders_.empty()) store_binary();
  shaders_.clear();
  cache_key_ = {};
  gl.UseProgram(name());
  for (int unit = 0; unit < samplers; ++unit) gl.Uniform1i(location(text("tn_texture", unit).c_str()), unit);
  finished_ = true;
}

}  // namespace texelnet::gl
