#include "formats/onnx/external_data.hpp"

#include <cerrno>
#include <system_error>

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "formats/importing/limits.hpp"
#include "formats/mistaken_file.hpp"

namespace texelnet::onnx {
namespace {

void require_inside(bool is_inside, const std::string& location) {
  if (!is_inside) fail(ErrorCode::invalid_file, "its external data \"", location, "\" is outside the model's folder");
}

std::string confined_path(const std::string& model_path, const std::string& location) {
  require_plain_location(location);
  const std::string given = folder_of(model_path) + location;
  std::string path = real_path(given);
  if (path.empty()) {
    fail(ErrorCode::io, given, ": ", std::generic_category().message(errno),
         " (the model keeps weights in this file, which must be beside it)");
  }
  // Download caches make both the model and its data links into one folder, so that one counts as the model's too.
  const auto is_beside = [&](const std::string& file) { return !file.empty() && path.starts_with(folder_of(file)); };
  const std::string folder = real_path(folder_of(model_path) + ".");
  require_inside((!folder.empty() && is_beside(folder + "/")) || is_beside(real_path(model_path)), location);
  return path;
}

}  // namespace

void require_plain_location(const std::string& location) {
  require_inside(!is_absolute(location) && location.find('\0') == std::string::npos &&
                     text("/", with_slashes(location), "/").find("/../") == std::string::npos,
                 location);
}

void require_part_in_file(const std::string& file, std::int64_t size, std::int64_t offset, std::int64_t length) {
  if (offset <= size && length <= size - offset) return;
  fail(ErrorCode::invalid_file, file, " is cut short: it has ", size, " bytes, but ", length, " are needed at ",
       offset);
}

std::string find_external_data(const std::string& model_path, const std::string& location, std::int64_t offset,
                               std::int64_t length) {
  require_support(length <= std::int64_t{importing::max_model_bytes}, "its ", length,
                  " bytes are past the 2 GiB limit");
  std::string path = confined_path(model_path, location);
  const std::int64_t size = file_size(path);
  constexpr std::int64_t small = 1 << 20;
  if (size > 0 && size < small && length > size - offset) refuse_mistaken_file(read_file(path), path);
  require_part_in_file(path, size, offset, length);
  return path;
}

}  // namespace texelnet::onnx
