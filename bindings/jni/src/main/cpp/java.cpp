#include "java.hpp"

#include <cstring>
#include <new>

#include "texelnet/error.hpp"

namespace texelnet::jni {
namespace {

// Android's jni.h and the JDK's differ in this one type.
#ifdef __ANDROID__
using EnvResult = JNIEnv**;
#else
using EnvResult = void**;
#endif

JavaVM* java_vm = nullptr;
jclass native_class = nullptr;
jclass string_class = nullptr;
jstring utf8_name = nullptr;

template <class Reference>
Reference keep(JNIEnv* env, Reference local) {
  stop_if_thrown(env);
  return static_cast<Reference>(env->NewGlobalRef(local));
}

jmethodID kotlin_function(JNIEnv* env, const char* name, const char* signature) {
  jmethodID function = env->GetStaticMethodID(native_class, name, signature);
  stop_if_thrown(env);
  return function;
}

void throw_texelnet_exception(JNIEnv* env, texelnet_status status, const char* message) noexcept {
  try {
    jobject exception = call_kotlin_for_object(env, "newException", "(ILjava/lang/String;)Ljava/lang/Object;",
                                               {{.i = status}, {.l = to_java_string(env, message)}});
    env->Throw(static_cast<jthrowable>(exception));
  } catch (...) {
    if (!env->ExceptionCheck()) env->ThrowNew(env->FindClass("java/lang/OutOfMemoryError"), "texelnet");
  }
}

}  // namespace

jclass initialize(JavaVM* vm, JNIEnv* env) {
  java_vm = vm;
  native_class = keep(env, env->FindClass("org/texelnet/Native"));
  string_class = keep(env, env->FindClass("java/lang/String"));
  utf8_name = keep(env, env->NewStringUTF("UTF-8"));
  return native_class;
}

jobject call_kotlin_for_object(JNIEnv* env, const char* name, const char* signature,
                               const std::vector<jvalue>& arguments) {
  jobject result = env->CallStaticObjectMethodA(native_class, kotlin_function(env, name, signature), arguments.data());
  stop_if_thrown(env);
  return result;
}

void call_kotlin(JNIEnv* env, const char* name, const char* signature, const std::vector<jvalue>& arguments) {
  env->CallStaticVoidMethodA(native_class, kotlin_function(env, name, signature), arguments.data());
  stop_if_thrown(env);
}

void stop_if_thrown(JNIEnv* env) {
  if (env->ExceptionCheck()) throw PendingException();
}

void throw_in_java(JNIEnv* env) noexcept {
  if (env->ExceptionCheck()) return;
  try {
    throw;
  } catch (const Error& error) {
    throw_texelnet_exception(env, static_cast<texelnet_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    throw_texelnet_exception(env, TEXELNET_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    throw_texelnet_exception(env, TEXELNET_ERROR_INTERNAL, error.what());
  } catch (...) {
    throw_texelnet_exception(env, TEXELNET_ERROR_INTERNAL, "an unknown C++ exception");
  }
}

std::string to_utf8(JNIEnv* env, jstring text) {
  if (text == nullptr) throw Error(ErrorCode::invalid_argument, "a string is null");
  jmethodID get_bytes = env->GetMethodID(string_class, "getBytes", "(Ljava/lang/String;)[B");
  auto* bytes = static_cast<jbyteArray>(env->CallObjectMethod(text, get_bytes, utf8_name));
  stop_if_thrown(env);
  std::string utf8(env->GetArrayLength(bytes), '\0');
  env->GetByteArrayRegion(bytes, 0, static_cast<jsize>(utf8.size()), reinterpret_cast<jbyte*>(utf8.data()));
  if (utf8.find('\0') != std::string::npos) throw Error(ErrorCode::invalid_argument, "a string holds a NUL character");
  return utf8;
}

jstring to_java_string(JNIEnv* env, const char* text) {
  const auto size = static_cast<jsize>(std::strlen(text));
  jbyteArray bytes = env->NewByteArray(size);
  stop_if_thrown(env);
  env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text));
  jmethodID constructor = env->GetMethodID(string_class, "<init>", "([BLjava/lang/String;)V");
  jobject result = env->NewObject(string_class, constructor, bytes, utf8_name);
  stop_if_thrown(env);
  return static_cast<jstring>(result);
}

Attachment::Attachment() {
  if (java_vm->GetEnv(reinterpret_cast<void**>(&env_), JNI_VERSION_1_6) != JNI_OK) {
    attached_here_ = java_vm->AttachCurrentThreadAsDaemon(reinterpret_cast<EnvResult>(&env_), nullptr) == JNI_OK;
    if (!attached_here_) throw Error(ErrorCode::unsupported, "this thread cannot call Java");
  }
  constexpr jint local_references = 8;
  if (env_->PushLocalFrame(local_references) == JNI_OK) return;
  env_->ExceptionClear();
  if (attached_here_) java_vm->DetachCurrentThread();
  throw std::bad_alloc();
}

Attachment::~Attachment() {
  if (env_->ExceptionCheck()) env_->ExceptionDescribe();
  env_->ExceptionClear();
  env_->PopLocalFrame(nullptr);
  if (attached_here_) java_vm->DetachCurrentThread();
}

}  // namespace texelnet::jni
