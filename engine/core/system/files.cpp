#include <algorithm>
#include <system_error>

#include "core/system/file_steps.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"

namespace texelnet {

namespace {

// Protocol buffers, and so ONNX files, end here too.
constexpr std::int64_t max_file_bytes = (std::int64_t{1} << 31) - 1;

}  // namespace

void fail_to_read(const std::string& path, int error) {
  fail(ErrorCode::io, path, ": ", std::generic_category().message(error));
}

void require_within_limit(const std::string& path, std::int64_t length) {
  require_support(length <= max_file_bytes, path, ": its ", length, " bytes are past the 2 GiB limit");
}

std::vector<std::byte> read_file_part(const std::string& path, std::int64_t offset, std::int64_t length) {
  require_within_limit(path, length);
  std::vector<std::byte> bytes(static_cast<std::size_t>(length));
  read_file_part(path, offset, bytes);
  return bytes;
}

std::vector<std::byte> read_file(const std::string& path) { return read_file_part(path, 0, file_size(path)); }

void MappedFile::copy(std::span<const std::byte> part, std::byte* to) const {
  constexpr std::size_t chunk = 4 << 20;
  constexpr std::size_t worth_a_call = 64 << 10;
  for (std::size_t done = 0; done < part.size(); done += chunk) {
    std::copy_n(&part[done], std::min(chunk, part.size() - done), to + done);
    if (part.size() >= worth_a_call) release_pages(bytes_);
  }
}

void try_to_replace_file(const std::string& path, std::string_view contents) {
  const std::string& parts = with_slashes(path);
  for (std::size_t end = parts.find('/', 1); end != std::string::npos; end = parts.find('/', end + 1)) {
    make_folder(path.substr(0, end));
  }
  write_and_rename(path, contents);
}

}  // namespace texelnet
