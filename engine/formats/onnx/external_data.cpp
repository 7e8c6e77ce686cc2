#include "formats/onnx/external_data.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "core/files.hpp"
#include "core/text.hpp"
#include "formats/mistaken_file.hpp"

namespace texelnet::onnx {
namespace {

// With its final slash.
std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (realpath(path.c_str(), resolved.data()) == nullptr) {
    fail(ErrorCode::io, path, ": ", std::generic_category().message(errno),
         " (the model keeps weights in this file, which must be beside it)");
  }
  return resolved.data();
}

std::string confined_path(const std::string& model_path, const std::string& location) {
  const auto require_inside = [&](bool inside) {
    if (!inside) fail(ErrorCode::invalid_file, "its external data \"", location, "\" is outside the model's folder");
  };
  require_inside(!location.starts_with('/') && location.find('\0') == std::string::npos &&
                 text("/", location, "/").find("/../") == std::string::npos);
  std::string path = real_path(folder_of(model_path) + location);
  // Download caches make both the model and its data links into one folder, so that one counts as the model's too.
  require_inside(path.starts_with(real_path(folder_of(model_path)) + "/") ||
                 path.starts_with(folder_of(real_path(model_path))));
  return path;
}

}  // namespace

std::vector<std::byte> read_external_data(const std::string& model_path, const std::string& location,
                                          std::int64_t offset, std::int64_t length) {
  require_support(!model_path.empty(), "its data is in the file \"", location, "\": load the model from its path");
  const std::string path = confined_path(model_path, location);
  const std::int64_t size = file_size(path);
  if (offset > size || length > size - offset) {
    constexpr std::int64_t small = 1 << 20;
    if (size > 0 && size < small) refuse_mistaken_file(read_file(path), path);
    fail(ErrorCode::invalid_file, path, " is cut short: it has ", size, " bytes, but ", length, " are needed at ",
         offset);
  }
  return read_file_part(path, offset, length);
}

}  // namespace texelnet::onnx
