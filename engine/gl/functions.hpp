#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

// GL's functions and constants, declared here so that one binary serves OpenGL ES, desktop OpenGL and WebGL,
// and needs none of their headers or libraries.

namespace texelnet::gl {

using Enum = unsigned;
using Name = unsigned;
using GetProcAddress = std::function<void*(const char*)>;

// clang-format off
#define TEXELNET_GL_REQUIRED(F) \
  F(void, ActiveTexture, Enum) \
  F(void, AttachShader, Name, Name) \
  F(void, BindBuffer, Enum, Name) \
  F(void, BindBufferRange, Enum, unsigned, Name, std::ptrdiff_t, std::ptrdiff_t) \
  F(void, BindFramebuffer, Enum, Name) \
  F(void, BindTexture, Enum, Name) \
  F(void, BindVertexArray, Name) \
  F(void, BlendFunc, Enum, Enum) \
  F(void, BufferData, Enum, std::ptrdiff_t, const void*, Enum) \
  F(Enum, CheckFramebufferStatus, Enum) \
  F(void, ClearBufferfv, Enum, int, const float*) \
  F(void, ClearBufferuiv, Enum, int, const unsigned*) \
  F(void, CompileShader, Name) \
  F(Name, CreateProgram) \
  F(Name, CreateShader, Enum) \
  F(void, DeleteBuffers, int, const Name*) \
  F(void, DeleteFramebuffers, int, const Name*) \
  F(void, DeleteProgram, Name) \
  F(void, DeleteShader, Name) \
  F(void, DeleteTextures, int, const Name*) \
  F(void, DeleteVertexArrays, int, const Name*) \
  F(void, Disable, Enum) \
  F(void, DrawArrays, Enum, int, int) \
  F(void, DrawBuffers, int, const Enum*) \
  F(void, Enable, Enum) \
  F(void, Finish) \
  F(void, FramebufferTextureLayer, Enum, Enum, Name, int, int) \
  F(void, GenBuffers, int, Name*) \
  F(void, GenFramebuffers, int, Name*) \
  F(void, GenTextures, int, Name*) \
  F(void, GenVertexArrays, int, Name*) \
  F(Enum, GetError) \
  F(void, GetIntegerv, Enum, int*) \
  F(void, GetProgramInfoLog, Name, int, int*, char*) \
  F(void, GetProgramiv, Name, Enum, int*) \
  F(void, GetShaderInfoLog, Name, int, int*, char*) \
  F(const char*, GetString, Enum) \
  F(const char*, GetStringi, Enum, unsigned) \
  F(int, GetUniformLocation, Name, const char*) \
  F(void, LinkProgram, Name) \
  F(void, ReadBuffer, Enum) \
  F(void, ReadPixels, int, int, int, int, Enum, Enum, void*) \
  F(void, ShaderSource, Name, int, const char* const*, const int*) \
  F(void, TexImage3D, Enum, int, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, TexParameteri, Enum, Enum, int) \
  F(void, TexSubImage3D, Enum, int, int, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, Uniform1i, int, int) \
  F(void, Uniform4iv, int, int, const int*) \
  F(void, UseProgram, Name) \
  F(void, Viewport, int, int, int, int)

// Some drivers give an address for any name, so only the version or an extension says that these exist.
#define TEXELNET_GL_OPTIONAL(F) \
  F(void, InvalidateFramebuffer, Enum, int, const Enum*)
// clang-format on

#if defined(_WIN32) && !defined(_WIN64)
#define TEXELNET_GL_CALL __stdcall
#else
#define TEXELNET_GL_CALL
#endif

struct Functions {
  // Throws if a required function is missing.
  explicit Functions(const GetProcAddress& get_proc_address);

#define TEXELNET_GL_POINTER(Result, name, ...) Result(TEXELNET_GL_CALL* name)(__VA_ARGS__) = nullptr;
  TEXELNET_GL_REQUIRED(TEXELNET_GL_POINTER)
  TEXELNET_GL_OPTIONAL(TEXELNET_GL_POINTER)
#undef TEXELNET_GL_POINTER
};

}  // namespace texelnet::gl
