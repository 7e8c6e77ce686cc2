#include "gl/functions.hpp"

#include "core/text.hpp"

namespace texelnet::gl {

Functions::Functions(const GetProcAddress& get_proc_address) {
  const auto find = [&](const char* name, bool required) {
    void* address = get_proc_address(name);
    if (required && address == nullptr) fail(ErrorCode::no_device, "the OpenGL driver has no ", name);
    return address;
  };
#define TEXELNET_GL_LOAD(Result, name, ...) name = reinterpret_cast<decltype(name)>(find("gl" #name, required));
  bool required = true;
  TEXELNET_GL_REQUIRED(TEXELNET_GL_LOAD)
  required = false;
  TEXELNET_GL_OPTIONAL(TEXELNET_GL_LOAD)
#undef TEXELNET_GL_LOAD
}

}  // namespace texelnet::gl
