#include "core/json_writer.hpp"

#include <cmath>

namespace texelnet {
namespace {

// The length of the UTF-8 character at the start of `bytes`, or 0 if they are not one.
std::size_t character_length(std::string_view bytes) {
  const auto byte = [&](std::size_t i) { return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U; };
  const unsigned lead = byte(0);
  const std::size_t length = lead < 0x80   ? 1
                             : lead < 0xc2 ? 0
                             : lead < 0xe0 ? 2
                             : lead < 0xf0 ? 3
                             : lead < 0xf5 ? 4
                                           : 0;
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0U) != 0x80) return 0;
  }
  const unsigned start = lead << 8 | byte(1);
  const bool is_forbidden = (lead == 0xe0 && start < 0xe0a0) || (lead == 0xed && start >= 0xeda0) ||
                            (lead == 0xf0 && start < 0xf090) || start >= 0xf490;
  return is_forbidden ? 0 : length;
}

}  // namespace

Json::Json(const std::string& string) : code("\"") {
  // Names come from model files, and may hold any bytes.
  for (std::string_view rest = string; !rest.empty();) {
    const std::size_t length = character_length(rest);
    if (rest[0] == '"' || rest[0] == '\\') code += '\\';
    code += length == 0 || static_cast<unsigned char>(rest[0]) < ' ' ? "?" : rest.substr(0, length);
    rest.remove_prefix(length == 0 ? 1 : length);
  }
  code += '"';
}

// In millionths, since printf's decimal point depends on the host's locale.
Json::Json(double number) : code(std::abs(number) < 9e12 ? text(std::llround(number * 1e6), "e-6") : "null") {}

Json Json::object(const std::vector<std::pair<const char*, Json>>& fields) {
  std::string all;
  for (const auto& [key, value] : fields) all += text(all.empty() ? "\"" : ",\"", key, "\":", value.code);
  return verbatim("{" + all + "}");
}

Json Json::verbatim(std::string code) {
  Json json(false);
  json.code = std::move(code);
  return json;
}

}  // namespace texelnet
