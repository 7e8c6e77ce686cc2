#include <cstdio>
#include <cstdlib>

#include "core/system/process.hpp"
#include "core/text.hpp"

#ifdef __ANDROID__
#include <android/log.h>
#endif

namespace texelnet {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void write_system_log(const std::string& line) {
#ifdef __ANDROID__
  __android_log_write(ANDROID_LOG_INFO, "texelnet", line.c_str());
#else
  (void)std::fputs(text("texelnet ", line, "\n").c_str(), stderr);
#endif
}

}  // namespace texelnet
