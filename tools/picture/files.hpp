#pragma once

#include <cstddef>
#include <span>
#include <string>

// Failures throw std::runtime_error, with a message that names the file and the cause.
namespace texelnet::picture {

/// All of a file's bytes. One longer than `max_bytes` is refused.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// Throws if `path` is a folder or read-only, or if the folder that should hold it is missing or read-only.
void check_writable(const std::string& path);

/// Writes beside `path` and then renames, so that the file is always either the old one or the whole new one.
/// A file that is replaced keeps its permissions, and a symbolic link to it stays a link.
void write_file_atomically(const std::string& path, std::span<const std::byte> bytes);

}  // namespace texelnet::picture
