#include "core/json_writer.hpp"

#include <cmath>

#include "core/printable.hpp"

namespace texelnet {

Json::Json(const std::string& string) : code("\"") {
  // Names come from model files, and may hold any bytes.
  for (std::string_view rest = string; !rest.empty();) {
    const std::size_t length = character_length(rest);
    if (rest[0] == '"' || rest[0] == '\\') code += '\\';
    code += length == 0 || is_control(rest.substr(0, length)) ? "?" : rest.substr(0, length);
    rest.remove_prefix(length == 0 ? 1 : length);
  }
  code += '"';
}

// In millionths, since printf's decimal point depends on the host's locale.
Json::Json(double number) : code(std::abs(number) < 9e12 ? text(std::llround(number * 1e6), "e-6") : "null") {}

Json Json::object(std::span<const Field> fields) {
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
