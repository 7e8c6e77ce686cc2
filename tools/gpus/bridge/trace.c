#include "trace.h"

#include <EGL/egl.h>
#include <GLES3/gl32.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static void record(const char* format, ...) {
  fflush(stdout);  // Some dumps go there.
  va_list values;
  va_start(values, format);
  flockfile(stderr);  // The driver's own threads print too.
  fputs("\n@", stderr);
  vfprintf(stderr, format, values);
  fputs("\n", stderr);
  funlockfile(stderr);
  va_end(values);
}

// Errors are seen here, since calling glGetError would hide them from the program.
static void on_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar* message,
                       const void* user) {
  const bool is_gl_error = type == GL_DEBUG_TYPE_ERROR && source == GL_DEBUG_SOURCE_API;
  record("%s %s", is_gl_error ? "fault GL error:" : "message", message);
}

static EGLBoolean make_current(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context) {
  if (!eglMakeCurrent(display, draw, read, context)) {
    record("fault GL error: eglMakeCurrent failed with 0x%04X", eglGetError());
    return EGL_FALSE;
  }
  if (context != EGL_NO_CONTEXT) {
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(on_message, NULL);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
  }
  return EGL_TRUE;
}

static void link_program(GLuint program) {
  record("link %u", program);
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked) return;
  char log[1000] = "";
  glGetProgramInfoLog(program, sizeof log, NULL, log);
  record("fault link error: program %u: %s", program, log);
}

// What one fragment writes to the bound framebuffer, whose attachments all have four channels.
static int target_bytes(void) {
  GLint most = 0;
  glGetIntegerv(GL_MAX_DRAW_BUFFERS, &most);
  int bits = 0;
  for (GLint i = 0; i < most; ++i) {
    GLint attachment = GL_NONE;
    GLint red = 0;
    glGetIntegerv(GL_DRAW_BUFFER0 + i, &attachment);
    if (attachment < GL_COLOR_ATTACHMENT0) continue;
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, &red);
    bits += 4 * red;
  }
  return bits / 8;
}

static void draw_arrays(GLenum mode, GLint first, GLsizei count) {
  GLint program = 0;
  glGetIntegerv(GL_CURRENT_PROGRAM, &program);
  const GLenum status = glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
  if (status != GL_FRAMEBUFFER_COMPLETE) {
    record("fault incomplete framebuffer: status 0x%04X in a draw of program %d", status, program);
  }
  struct {
    GLint x, y, width, height;
  } viewport = {0};
  glGetIntegerv(GL_VIEWPORT, &viewport.x);
  record("draw %d %d %d %d", program, viewport.width * viewport.height, glIsEnabled(GL_BLEND),
         status == GL_FRAMEBUFFER_COMPLETE ? target_bytes() : 0);
  glDrawArrays(mode, first, count);
}

void* traced_function(const char* name) {
  if (strcmp(name, "eglMakeCurrent") == 0) return (void*)make_current;
  if (strcmp(name, "glLinkProgram") == 0) return (void*)link_program;
  if (strcmp(name, "glDrawArrays") == 0) return (void*)draw_arrays;
  return NULL;
}
