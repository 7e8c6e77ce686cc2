#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Files and folders. Paths are UTF-8.
namespace texelnet {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

// The whole file. Throws an error that names the path and the cause.
std::vector<std::byte> read_file(const std::string& path);

// For files that may be too big to read whole. They throw likewise.
std::int64_t file_size(const std::string& path);
std::vector<std::byte> read_file_part(const std::string& path, std::int64_t offset, std::int64_t length);
void read_file_part(const std::string& path, std::int64_t offset, std::span<std::byte> to);

// A file that is read in place, for a model whose weights are copied out of it. It throws as read_file() does.
class MappedFile {
 public:
  explicit MappedFile(std::string path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const std::string& path() const { return path_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  // Copies `part`, and as it goes gives up the memory that reading the file has taken. The bytes stay readable.
  void copy(std::span<const std::byte> part, std::byte* to) const;

 private:
  std::string path_;
  std::span<std::byte> bytes_;
};

// Writes a file, and the folders above it, so that other processes see all of it or none. It does nothing if it cannot.
void try_to_replace_file(const std::string& path, std::string_view contents);

// The names in a folder, in any order. Nothing if `path` is not a folder that can be read.
std::optional<std::vector<std::string>> names_in_folder(const std::string& path);

// Up to and with the last slash. Empty for a bare name.
std::string folder_of(const std::string& path);

// Whether the path starts at a root or names a drive, so that it cannot be put after a folder.
inline bool is_absolute(const std::string& path) {
  return path[0] == '/' || (on_windows && (path[0] == '\\' || path.find(':') == 1));
}

// The same path, with only slashes between its parts.
#ifdef _WIN32
std::string with_slashes(std::string path);
#else
inline const std::string& with_slashes(const std::string& path) { return path; }
#endif

// The absolute path, with slashes, and with no link in it. Empty, with errno set, if there is no such file.
std::string real_path(const std::string& path);

}  // namespace texelnet
