#pragma once

#include <jni.h>

#include <cstdint>
#include <string>
#include <vector>

#include "texelnet/texelnet.h"

// What the binding needs from the Java virtual machine.
namespace texelnet::jni {

// Unwinds to the native method's exit, while a Java exception is pending.
struct PendingException {};

// Finds the classes, which only JNI_OnLoad's class loader can do on Android. Returns org.texelnet.Native.
jclass initialize(JavaVM* vm, JNIEnv* env);

// Calls a @JvmStatic function of org.texelnet.Native.
jobject call_kotlin_for_object(JNIEnv* env, const char* name, const char* signature,
                               const std::vector<jvalue>& arguments);
void call_kotlin(JNIEnv* env, const char* name, const char* signature, const std::vector<jvalue>& arguments);

void stop_if_thrown(JNIEnv* env);

// In a catch block: makes the C++ exception a pending Java one.
void throw_in_java(JNIEnv* env) noexcept;

// JNI's own string functions use a modified UTF-8, which differs for emoji, and may abort on bytes that are not valid.
std::string to_utf8(JNIEnv* env, jstring text);
jstring to_java_string(JNIEnv* env, const char* text);

// Access to Java from any thread, for callbacks. It frees the local references made meanwhile, and prints and drops
// any exception.
class Attachment {
 public:
  Attachment();
  ~Attachment();
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

  JNIEnv* env() const { return env_; }

 private:
  JNIEnv* env_ = nullptr;
  bool attached_here_ = false;
};

}  // namespace texelnet::jni
