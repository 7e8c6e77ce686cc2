#include "core/json_writer.hpp"

#include <cmath>

#include "core/printable.hpp"

namespace texelnet {

namespace {

// Names come from model files, and may hold any bytes.
std::string in_quotes(std::string_view rest, bool keeps_controls) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string code = "\"";
  while (!rest.empty()) {
    const std::size_t length = character_length(rest);
    const auto first = static_cast<unsigned char>(rest[0]);
    if (first == '"' || first == '\\') code += '\\';
    if (keeps_controls && first < ' ') {
      code += std::string("\\u00") + digits[first >> 4] + digits[first & 15];
    } else {
      code += length == 0 || (!keeps_controls && is_control(rest.substr(0, length))) ? "?" : rest.substr(0, length);
    }
    rest.remove_prefix(length == 0 ? 1 : length);
  }
  return code + '"';
}

}  // namespace

Json::Json(const std::string& string) : code(in_quotes(string, false)) {}

Json Json::exact(std::string_view string) { return verbatim(in_quotes(string, true)); }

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
