#pragma once

#include <cstdlib>
#include <string>

namespace texelnet::os {

// The variable's value, or "".
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace texelnet::os
