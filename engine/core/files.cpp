#include "core/files.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "core/text.hpp"

namespace texelnet {
namespace {

// Protocol buffers, and so ONNX files, end here too.
constexpr std::int64_t max_file_bytes = (std::int64_t{1} << 31) - 1;

struct CloseFile {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};

[[noreturn]] void fail_to_read(const std::string& path, int error) {
  fail(ErrorCode::io, path, ": ", std::generic_category().message(error));
}

}  // namespace

std::int64_t file_size(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_to_read(path, errno);
  if (S_ISDIR(status.st_mode)) fail_to_read(path, EISDIR);
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::io, path, ": not a regular file");
  return status.st_size;
}

std::vector<std::byte> read_file_part(const std::string& path, std::int64_t offset, std::int64_t length) {
  require_support(length <= max_file_bytes, path, ": its ", length, " bytes are past the 2 GiB limit");
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file || fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0) fail_to_read(path, errno);
  std::vector<std::byte> bytes(static_cast<std::size_t>(length));
  if (!bytes.empty() && std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) fail_to_read(path, EIO);
  return bytes;
}

std::vector<std::byte> read_file(const std::string& path) { return read_file_part(path, 0, file_size(path)); }

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

}  // namespace texelnet
