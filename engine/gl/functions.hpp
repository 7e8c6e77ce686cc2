#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

// GL's functions and constants, declared here so that one binary serves OpenGL ES, desktop OpenGL and WebGL,
// and needs none of their headers or libraries.

namespace texelnet::gl {

using Boolean = unsigned char;
using Enum = unsigned;
using Name = unsigned;
using Sync = struct SyncObject*;
using GetProcAddress = std::function<void*(const char*)>;

// clang-format off
#define TEXELNET_GL_REQUIRED(F) \
  F(void, ActiveTexture, Enum) \
  F(void, AttachShader, Name, Name) \
  F(void, BindBuffer, Enum, Name) \
  F(void, BindBufferBase, Enum, unsigned, Name) \
  F(void, BindBufferRange, Enum, unsigned, Name, std::ptrdiff_t, std::ptrdiff_t) \
  F(void, BindFramebuffer, Enum, Name) \
  F(void, BindSampler, unsigned, Name) \
  F(void, BindTexture, Enum, Name) \
  F(void, BindVertexArray, Name) \
  F(void, BlendEquationSeparate, Enum, Enum) \
  F(void, BlendFunc, Enum, Enum) \
  F(void, BlendFuncSeparate, Enum, Enum, Enum, Enum) \
  F(void, BufferData, Enum, std::ptrdiff_t, const void*, Enum) \
  F(void, BufferSubData, Enum, std::ptrdiff_t, std::ptrdiff_t, const void*) \
  F(Enum, CheckFramebufferStatus, Enum) \
  F(void, ClearBufferfv, Enum, int, const float*) \
  F(void, ClearBufferuiv, Enum, int, const unsigned*) \
  F(void, ColorMask, Boolean, Boolean, Boolean, Boolean) \
  F(void, CompileShader, Name) \
  F(Name, CreateProgram) \
  F(Name, CreateShader, Enum) \
  F(void, DeleteBuffers, int, const Name*) \
  F(void, DeleteFramebuffers, int, const Name*) \
  F(void, DeleteProgram, Name) \
  F(void, DeleteSamplers, int, const Name*) \
  F(void, DeleteShader, Name) \
  F(void, DeleteSync, Sync) \
  F(void, DeleteTextures, int, const Name*) \
  F(void, DeleteVertexArrays, int, const Name*) \
  F(void, Disable, Enum) \
  F(void, DrawArrays, Enum, int, int) \
  F(void, DrawBuffers, int, const Enum*) \
  F(void, Enable, Enum) \
  F(Sync, FenceSync, Enum, unsigned) \
  F(void, Finish) \
  F(void, Flush) \
  F(void, FramebufferTexture2D, Enum, Enum, Enum, Name, int) \
  F(void, FramebufferTextureLayer, Enum, Enum, Name, int, int) \
  F(void, GenBuffers, int, Name*) \
  F(void, GenFramebuffers, int, Name*) \
  F(void, GenSamplers, int, Name*) \
  F(void, GenTextures, int, Name*) \
  F(void, GenVertexArrays, int, Name*) \
  F(Enum, GetError) \
  F(void, GetFramebufferAttachmentParameteriv, Enum, Enum, Enum, int*) \
  F(void, GetIntegeri_v, Enum, unsigned, int*) \
  F(void, GetIntegerv, Enum, int*) \
  F(void, GetProgramInfoLog, Name, int, int*, char*) \
  F(void, GetProgramiv, Name, Enum, int*) \
  F(void, GetShaderInfoLog, Name, int, int*, char*) \
  F(const char*, GetString, Enum) \
  F(const char*, GetStringi, Enum, unsigned) \
  F(void, GetSynciv, Sync, Enum, int, int*, int*) \
  F(int, GetUniformLocation, Name, const char*) \
  F(Boolean, IsEnabled, Enum) \
  F(Boolean, IsTexture, Name) \
  F(void, LinkProgram, Name) \
  F(void, PauseTransformFeedback) \
  F(void, PixelStorei, Enum, int) \
  F(void, ReadBuffer, Enum) \
  F(void, ReadPixels, int, int, int, int, Enum, Enum, void*) \
  F(void, ResumeTransformFeedback) \
  F(void, SamplerParameteri, Name, Enum, int) \
  F(void, ShaderSource, Name, int, const char* const*, const int*) \
  F(void, TexImage2D, Enum, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, TexImage3D, Enum, int, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, TexParameteri, Enum, Enum, int) \
  F(void, TexSubImage2D, Enum, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, TexSubImage3D, Enum, int, int, int, int, int, int, int, Enum, Enum, const void*) \
  F(void, Uniform1i, int, int) \
  F(void, Uniform4fv, int, int, const float*) \
  F(void, Uniform4iv, int, int, const int*) \
  F(void, UseProgram, Name) \
  F(void, Scissor, int, int, int, int) \
  F(void, Viewport, int, int, int, int)

// Some drivers give an address for any name, so only the version or an extension says that these exist.
#define TEXELNET_GL_OPTIONAL(F) \
  F(void, BeginQuery, Enum, Name) \
  F(void, BlendEquationSeparatei, unsigned, Enum, Enum) \
  F(void, BlendFuncSeparatei, unsigned, Enum, Enum, Enum, Enum) \
  F(void, ColorMaski, unsigned, Boolean, Boolean, Boolean, Boolean) \
  F(void, DeleteQueries, int, const Name*) \
  F(void, Enablei, Enum, unsigned) \
  F(void, EndQuery, Enum) \
  F(void, GenQueries, int, Name*) \
  F(void, GetBufferSubData, Enum, std::ptrdiff_t, std::ptrdiff_t, void*) \
  F(Enum, GetGraphicsResetStatus) \
  F(Enum, GetGraphicsResetStatusEXT) \
  F(void, GetProgramBinary, Name, int, int*, Enum*, void*) \
  F(void, GetQueryObjectuiv, Name, Enum, unsigned*) \
  F(void, InvalidateFramebuffer, Enum, int, const Enum*) \
  F(Boolean, IsEnabledi, Enum, unsigned) \
  F(void*, MapBufferRange, Enum, std::ptrdiff_t, std::ptrdiff_t, unsigned) \
  F(void, PolygonMode, Enum, Enum) \
  F(void, ProgramBinary, Name, Enum, const void*, int) \
  F(void, ProgramParameteri, Name, Enum, int) \
  F(Boolean, UnmapBuffer, Enum) \
  F(void, WaitSync, Sync, unsigned, std::uint64_t)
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
