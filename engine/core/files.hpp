#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace texelnet {

// The whole file. Throws an error that names the path and the cause.
std::vector<std::byte> read_file(const std::string& path);

// For files that may be too big to read whole. They throw likewise.
std::int64_t file_size(const std::string& path);
std::vector<std::byte> read_file_part(const std::string& path, std::int64_t offset, std::int64_t length);

// Up to and with the last slash. Empty for a bare name.
std::string folder_of(const std::string& path);

// The absolute path, with no link in it. Empty, with errno set, if there is no such file.
std::string real_path(const std::string& path);

}  // namespace texelnet
