#pragma once

#include <string>

namespace texelnet {

// The environment variable's value, or "".
std::string environment(const char* name);

// Writes a line where this system's programs log.
void write_system_log(const std::string& line);

}  // namespace texelnet
