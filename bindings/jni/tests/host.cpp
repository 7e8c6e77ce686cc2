// What an app would have besides texelnet: a GL context, textures, and C++ of its own. See Host.kt.

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
// It needs gl3.h first.
#include <GLES2/gl2ext.h>
#include <jni.h>

#include <array>

#include "custom_layer/edge_strength.hpp"
#include "texelnet/texelnet.h"

namespace {

namespace tn = texelnet;

EGLDisplay display() {
  EGLDisplay result = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  eglInitialize(result, nullptr, nullptr);
  return result;
}

}  // namespace

#define HOST(Result, name) extern "C" JNIEXPORT Result JNICALL Java_org_texelnet_Host_##name

HOST(jboolean, openWindow)(JNIEnv*, jobject, jint width, jint height) {
  const std::array<EGLint, 7> wanted{
      EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_ALPHA_SIZE, 8, EGL_NONE};
  const std::array<EGLint, 3> version{EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
  const std::array<EGLint, 5> size{EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  eglChooseConfig(display(), wanted.data(), &config, 1, &count);
  EGLSurface surface = eglCreatePbufferSurface(display(), config, size.data());
  EGLContext context = eglCreateContext(display(), config, EGL_NO_CONTEXT, version.data());
  return context != EGL_NO_CONTEXT && eglMakeCurrent(display(), surface, surface, context);
}

HOST(void, closeWindow)(JNIEnv*, jobject) {
  eglDestroySurface(display(), eglGetCurrentSurface(EGL_DRAW));
  eglDestroyContext(display(), eglGetCurrentContext());
  eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

HOST(jint, texture)(JNIEnv* env, jobject, jobject rgba, jint width, jint height) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               env->GetDirectBufferAddress(rgba));
  return static_cast<jint>(name);
}

HOST(jint, externalTexture)(JNIEnv*, jobject, jint texture) {
  EGLImage image = eglCreateImage(display(), eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                                  reinterpret_cast<EGLClientBuffer>(static_cast<std::intptr_t>(texture)), nullptr);
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_EXTERNAL_OES, name);
  reinterpret_cast<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(
      GL_TEXTURE_EXTERNAL_OES, image);
  eglDestroyImage(display(), image);
  return static_cast<jint>(name);
}

HOST(void, read)(JNIEnv* env, jobject, jint texture, jint width, jint height, jobject rgba) {
  GLuint framebuffer = 0;
  if (texture != 0) glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  if (texture != 0) glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, env->GetDirectBufferAddress(rgba));
  glDeleteFramebuffers(1, &framebuffer);
}

HOST(jlong, edgeNetwork)(JNIEnv*, jobject) {
  tn::Network network;
  network.output("edges", network.input("picture", {1, 1, 2, 3}).then(tn::Relu()).then(edge_strength(2)));
  return reinterpret_cast<jlong>(tn::to_handle(std::move(network)));
}

HOST(jlong, copyNetwork)(JNIEnv*, jobject, jint outputs) {
  tn::Network network;
  const tn::Value copy = network.input("image", {1, 3, tn::any_size, tn::any_size}).then(tn::Relu());
  network.output("copy", copy);
  if (outputs > 1) network.output("double 😀", copy + copy);
  return reinterpret_cast<jlong>(tn::to_handle(std::move(network)));
}

HOST(jlong, byteNetwork)(JNIEnv*, jobject) {
  tn::Network network;
  network.output("bytes", network.input("image", {1, 3, 1, 3}, tn::DataType::uint8));
  return reinterpret_cast<jlong>(tn::to_handle(std::move(network)));
}

HOST(void, runStyle)(JNIEnv* env, jobject, jstring path, jboolean fp32, jint width, jint height, jfloatArray pixels) {
  const char* characters = env->GetStringUTFChars(path, nullptr);
  const tn::Network network = tn::load_onnx(characters);
  env->ReleaseStringUTFChars(path, characters);
  std::vector<float> input(env->GetArrayLength(pixels));
  const auto count = static_cast<jsize>(input.size());
  env->GetFloatArrayRegion(pixels, 0, count, input.data());

  const tn::Shape shape{1, 3, height, width};
  tn::Engine engine(network, tn::Context::headless(),
                    tn::Options().precision(fp32 ? tn::Precision::fp32 : tn::Precision::fp16).shape("image", shape));
  env->SetFloatArrayRegion(pixels, 0, count, engine.run({tn::Tensor(shape, input)})[0].floats().data());
}
