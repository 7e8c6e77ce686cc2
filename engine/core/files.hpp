#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace texelnet {

// The whole file. Throws an error that names the path and the cause.
std::vector<std::byte> read_file(const std::string& path);

}  // namespace texelnet
