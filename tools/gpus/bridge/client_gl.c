// The GL functions that the bridge knows. To add one, copy its prototype and say how each argument travels.
#include <GLES3/gl32.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"
#include "pixels.h"

// Desktop OpenGL's, which the headers of OpenGL ES lack.
#define GL_POLYGON_MODE 0x0B40

// How many integers a piece of state has.
static int count_of(GLenum state) {
  switch (state) {
    case GL_COLOR_WRITEMASK:
    case GL_SCISSOR_BOX:
    case GL_VIEWPORT:
      return 4;
    case GL_MAX_VIEWPORT_DIMS:
    case GL_POLYGON_MODE:
      return 2;
    default:
      return 1;
  }
}

// These take only values.

void glActiveTexture(GLenum texture) { TELL(word(texture)); }
void glAttachShader(GLuint program, GLuint shader) { TELL(word(program), word(shader)); }
void glBeginQuery(GLenum target, GLuint id) { TELL(word(target), word(id)); }
void glBindBuffer(GLenum target, GLuint buffer) { TELL(word(target), word(buffer)); }
void glBindBufferBase(GLenum target, GLuint index, GLuint buffer) { TELL(word(target), word(index), word(buffer)); }
void glBindBufferRange(GLenum target, GLuint index, GLuint buffer, GLintptr offset, GLsizeiptr size) {
  TELL(word(target), word(index), word(buffer), word(offset), word(size));
}
void glBindFramebuffer(GLenum target, GLuint framebuffer) { TELL(word(target), word(framebuffer)); }
void glBindSampler(GLuint unit, GLuint sampler) { TELL(word(unit), word(sampler)); }
void glBindTexture(GLenum target, GLuint texture) { TELL(word(target), word(texture)); }
void glBindVertexArray(GLuint array) { TELL(word(array)); }
void glBlendEquationSeparate(GLenum modeRGB, GLenum modeAlpha) { TELL(word(modeRGB), word(modeAlpha)); }
void glBlendEquationSeparatei(GLuint buf, GLenum modeRGB, GLenum modeAlpha) {
  TELL(word(buf), word(modeRGB), word(modeAlpha));
}
void glBlendFunc(GLenum sfactor, GLenum dfactor) { TELL(word(sfactor), word(dfactor)); }
void glBlendFuncSeparate(GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha, GLenum dfactorAlpha) {
  TELL(word(sfactorRGB), word(dfactorRGB), word(sfactorAlpha), word(dfactorAlpha));
}
void glBlendFuncSeparatei(GLuint buf, GLenum srcRGB, GLenum dstRGB, GLenum srcAlpha, GLenum dstAlpha) {
  TELL(word(buf), word(srcRGB), word(dstRGB), word(srcAlpha), word(dstAlpha));
}
GLenum glCheckFramebufferStatus(GLenum target) { return ASK(word(target)); }
GLenum glClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
  return ASK(handle(sync), word(flags), word(timeout));
}
void glColorMask(GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
  TELL(word(red), word(green), word(blue), word(alpha));
}
void glColorMaski(GLuint index, GLboolean r, GLboolean g, GLboolean b, GLboolean a) {
  TELL(word(index), word(r), word(g), word(b), word(a));
}
void glCompileShader(GLuint shader) { TELL(word(shader)); }
GLuint glCreateProgram(void) { return ASK(); }
GLuint glCreateShader(GLenum type) { return ASK(word(type)); }
void glDeleteProgram(GLuint program) { TELL(word(program)); }
void glDeleteShader(GLuint shader) { TELL(word(shader)); }
void glDeleteSync(GLsync sync) { TELL(handle(sync)); }
void glDisable(GLenum cap) { TELL(word(cap)); }
void glDrawArrays(GLenum mode, GLint first, GLsizei count) { TELL(word(mode), word(first), word(count)); }
void glEnable(GLenum cap) { TELL(word(cap)); }
void glEnablei(GLenum target, GLuint index) { TELL(word(target), word(index)); }
void glEndQuery(GLenum target) { TELL(word(target)); }
GLsync glFenceSync(GLenum condition, GLbitfield flags) { return (GLsync)ASK(word(condition), word(flags)); }
void glFinish(void) { ASK(); }
void glFlush(void) { TELL(); }
void glFramebufferTexture2D(GLenum target, GLenum attachment, GLenum textarget, GLuint texture, GLint level) {
  TELL(word(target), word(attachment), word(textarget), word(texture), word(level));
}
void glFramebufferTextureLayer(GLenum target, GLenum attachment, GLuint texture, GLint level, GLint layer) {
  TELL(word(target), word(attachment), word(texture), word(level), word(layer));
}
GLenum glGetError(void) { return ASK(); }
GLenum glGetGraphicsResetStatus(void) { return ASK(); }
GLenum glGetGraphicsResetStatusEXT(void) { return ASK(); }
const GLubyte* glGetString(GLenum name) { return ASK_STRING(word(name)); }
const GLubyte* glGetStringi(GLenum name, GLuint index) { return ASK_STRING(word(name), word(index)); }
GLboolean glIsEnabled(GLenum cap) { return ASK(word(cap)); }
GLboolean glIsEnabledi(GLenum target, GLuint index) { return ASK(word(target), word(index)); }
GLboolean glIsTexture(GLuint texture) { return ASK(word(texture)); }
void glLinkProgram(GLuint program) { TELL(word(program)); }
void glPauseTransformFeedback(void) { TELL(); }
void glPixelStorei(GLenum pname, GLint param) { TELL(word(pname), word(param)); }
void glPolygonMode(GLenum face, GLenum mode) { TELL(word(face), word(mode)); }
void glProgramParameteri(GLuint program, GLenum pname, GLint value) { TELL(word(program), word(pname), word(value)); }
void glReadBuffer(GLenum src) { TELL(word(src)); }
void glResumeTransformFeedback(void) { TELL(); }
void glSamplerParameteri(GLuint sampler, GLenum pname, GLint param) { TELL(word(sampler), word(pname), word(param)); }
void glTexParameteri(GLenum target, GLenum pname, GLint param) { TELL(word(target), word(pname), word(param)); }
void glUniform1i(GLint location, GLint v0) { TELL(word(location), word(v0)); }
void glUseProgram(GLuint program) { TELL(word(program)); }
void glScissor(GLint x, GLint y, GLsizei width, GLsizei height) { TELL(word(x), word(y), word(width), word(height)); }
void glViewport(GLint x, GLint y, GLsizei width, GLsizei height) { TELL(word(x), word(y), word(width), word(height)); }
void glWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) { TELL(handle(sync), word(flags), word(timeout)); }

// These read or write the caller's memory.

void glBufferData(GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
  TELL(word(target), word(size), input(data, size), word(usage));
}
void glBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, const void* data) {
  TELL(word(target), word(offset), word(size), input(data, size));
}
void glClearBufferfv(GLenum buffer, GLint drawbuffer, const GLfloat* value) {
  TELL(word(buffer), word(drawbuffer), INPUTS(value, buffer == GL_COLOR ? 4 : 1));
}
void glClearBufferuiv(GLenum buffer, GLint drawbuffer, const GLuint* value) {
  TELL(word(buffer), word(drawbuffer), INPUTS(value, 4));
}
void glDeleteBuffers(GLsizei n, const GLuint* buffers) { TELL(word(n), INPUTS(buffers, n)); }
void glDeleteFramebuffers(GLsizei n, const GLuint* framebuffers) { TELL(word(n), INPUTS(framebuffers, n)); }
void glDeleteQueries(GLsizei n, const GLuint* ids) { TELL(word(n), INPUTS(ids, n)); }
void glDeleteSamplers(GLsizei count, const GLuint* samplers) { TELL(word(count), INPUTS(samplers, count)); }
void glDeleteTextures(GLsizei n, const GLuint* textures) { TELL(word(n), INPUTS(textures, n)); }
void glDeleteVertexArrays(GLsizei n, const GLuint* arrays) { TELL(word(n), INPUTS(arrays, n)); }
void glDrawBuffers(GLsizei n, const GLenum* bufs) { TELL(word(n), INPUTS(bufs, n)); }
void glGenBuffers(GLsizei n, GLuint* buffers) { ASK(word(n), OUTPUTS(buffers, n)); }
void glGenFramebuffers(GLsizei n, GLuint* framebuffers) { ASK(word(n), OUTPUTS(framebuffers, n)); }
void glGenQueries(GLsizei n, GLuint* ids) { ASK(word(n), OUTPUTS(ids, n)); }
void glGenSamplers(GLsizei count, GLuint* samplers) { ASK(word(count), OUTPUTS(samplers, count)); }
void glGenTextures(GLsizei n, GLuint* textures) { ASK(word(n), OUTPUTS(textures, n)); }
void glGenVertexArrays(GLsizei n, GLuint* arrays) { ASK(word(n), OUTPUTS(arrays, n)); }
void glGetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, void* data) {
  ASK(word(target), word(offset), word(size), output(data, size));
}
void glGetFramebufferAttachmentParameteriv(GLenum target, GLenum attachment, GLenum pname, GLint* params) {
  ASK(word(target), word(attachment), word(pname), OUTPUTS(params, 1));
}
void glGetIntegeri_v(GLenum target, GLuint index, GLint* data) {
  ASK(word(target), word(index), OUTPUTS(data, count_of(target)));
}
void glGetIntegerv(GLenum pname, GLint* data) { ASK(word(pname), OUTPUTS(data, count_of(pname))); }
void glGetProgramBinary(GLuint program, GLsizei bufSize, GLsizei* length, GLenum* binaryFormat, void* binary) {
  ASK(word(program), word(bufSize), OUTPUTS(length, 1), OUTPUTS(binaryFormat, 1), output(binary, bufSize));
}
void glGetProgramInfoLog(GLuint program, GLsizei bufSize, GLsizei* length, GLchar* infoLog) {
  ASK(word(program), word(bufSize), OUTPUTS(length, 1), OUTPUTS(infoLog, bufSize));
}
void glGetProgramiv(GLuint program, GLenum pname, GLint* params) {
  ASK(word(program), word(pname), OUTPUTS(params, 1));
}
void glGetQueryObjectuiv(GLuint id, GLenum pname, GLuint* params) { ASK(word(id), word(pname), OUTPUTS(params, 1)); }
void glGetShaderInfoLog(GLuint shader, GLsizei bufSize, GLsizei* length, GLchar* infoLog) {
  ASK(word(shader), word(bufSize), OUTPUTS(length, 1), OUTPUTS(infoLog, bufSize));
}
void glGetShaderiv(GLuint shader, GLenum pname, GLint* params) { ASK(word(shader), word(pname), OUTPUTS(params, 1)); }
void glGetSynciv(GLsync sync, GLenum pname, GLsizei bufSize, GLsizei* length, GLint* values) {
  ASK(handle(sync), word(pname), word(bufSize), OUTPUTS(length, 1), OUTPUTS(values, bufSize));
}
GLint glGetUniformLocation(GLuint program, const GLchar* name) { return ASK(word(program), text(name)); }
void glInvalidateFramebuffer(GLenum target, GLsizei numAttachments, const GLenum* attachments) {
  TELL(word(target), word(numAttachments), INPUTS(attachments, numAttachments));
}
void glProgramBinary(GLuint program, GLenum binaryFormat, const void* binary, GLsizei length) {
  TELL(word(program), word(binaryFormat), input(binary, length), word(length));
}
void glReadPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* pixels) {
  ASK(word(x), word(y), word(width), word(height), word(format), word(type),
      packed_pixels(pixels, width, height, format, type));
}
void glTexImage2D(GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height, GLint border,
                  GLenum format, GLenum type, const void* pixels) {
  TELL(word(target), word(level), word(internalformat), word(width), word(height), word(border), word(format),
       word(type), unpacked_pixels(pixels, width, height, format, type));
}
void glTexImage3D(GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height, GLsizei depth,
                  GLint border, GLenum format, GLenum type, const void* pixels) {
  TELL(word(target), word(level), word(internalformat), word(width), word(height), word(depth), word(border),
       word(format), word(type), unpacked_pixels(pixels, width, height * depth, format, type));
}
void glTexSubImage2D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width, GLsizei height,
                     GLenum format, GLenum type, const void* pixels) {
  TELL(word(target), word(level), word(xoffset), word(yoffset), word(width), word(height), word(format), word(type),
       unpacked_pixels(pixels, width, height, format, type));
}
void glTexSubImage3D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLsizei width,
                     GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* pixels) {
  TELL(word(target), word(level), word(xoffset), word(yoffset), word(zoffset), word(width), word(height), word(depth),
       word(format), word(type), unpacked_pixels(pixels, width, height * depth, format, type));
}
void glUniform4fv(GLint location, GLsizei count, const GLfloat* value) {
  TELL(word(location), word(count), INPUTS(value, 4 * count));
}
void glUniform4iv(GLint location, GLsizei count, const GLint* value) {
  TELL(word(location), word(count), INPUTS(value, 4 * count));
}

void glShaderSource(GLuint shader, GLsizei count, const GLchar* const* string, const GLint* length) {
  if (count != 1 || length != NULL) give_up("the bridge takes a shader only as one string, with no length");
  Argument source = text(string[0]);
  source.passing = pass_string_list;
  TELL(word(shader), word(count), source, handle(NULL));
}

// A mapping is a copy, so it can only be read. A thread has one at a time.
static _Thread_local void* mapping;

void* glMapBufferRange(GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
  if (access != GL_MAP_READ_BIT || mapping != NULL) give_up("the bridge maps only one buffer at a time, for reading");
  const Call call = {.reply = reply_memory,
                     .reply_bytes = length,
                     .arguments = {word(target), word(offset), word(length), word(access)}};
  mapping = (void*)forward(__func__, call);
  // Nothing was drawn, and whatever the memory held could pass for a failed check.
  if (mapping != NULL) memset(mapping, 0, (size_t)length);
  return mapping;
}

GLboolean glUnmapBuffer(GLenum target) {
  free(mapping);
  mapping = NULL;
  return ASK(word(target));
}
