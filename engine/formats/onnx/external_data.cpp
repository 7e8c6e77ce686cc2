#include "formats/onnx/external_data.hpp"

#include <cerrno>
#include <system_error>

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "formats/importing/limits.hpp"
#include "formats/mistaken_file.hpp"

namespace texelnet::onnx {
namespace {

std::string confined_path(const std::string& model_path, const std::string& location) {
  const auto require_inside = [&](bool inside) {
    if (!inside) fail(ErrorCode::invalid_file, "its external data \"", location, "\" is outside the model's folder");
  };
  require_inside(!is_absolute(location) && location.find('\0') == std::string::npos &&
                 text("/", with_slashes(location), "/").find("/../") == std::string::npos);
  const std::string given = folder_of(model_path) + location;
  std::string path = real_path(given);
  if (path.empty()) {
    fail(ErrorCode::io, given, ": ", std::generic_category().message(errno),
         " (the model keeps weights in this file, which must be beside it)");
  }
  // Download caches make both the model and its data links into one folder, so that one counts as the model's too.
  const auto is_beside = [&](const std::string& file) { return !file.empty() && path.starts_with(folder_of(file)); };
  const std::string folder = real_path(folder_of(model_path) + ".");
  require_inside((!folder.empty() && is_beside(folder + "/")) || is_beside(real_path(model_path)));
  return path;
}

}  // namespace

std::string find_external_data(const std::string& model_path, const std::string& location, std::int64_t offset,
                               std::int64_t length) {
  require_support(length <= std::int64_t{importing::max_model_bytes}, "its ", length,
                  " bytes are past the 2 GiB limit");
  std::string path = confined_path(model_path, location);
  const std::int64_t size = file_size(path);
  if (offset > size || length > size - offset) {
    constexpr std::int64_t small = 1 << 20;
    if (size > 0 && size < small) refuse_mistaken_file(read_file(path), path);
    fail(ErrorCode::invalid_file, path, " is cut short: it has ", size, " bytes, but ", length, " are needed at ",
         offset);
  }
  return path;
}

}  // namespace texelnet::onnx
