#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"

namespace texelnet {

// The text of a JSON value. Reports only write JSON, and a library for that would double the web build.
// NOLINTBEGIN(google-explicit-constructor)
struct Json {
  Json(const std::string& string);
  Json(const char* string) : Json(std::string(string)) {}
  Json(bool truth) : code(truth ? "true" : "false") {}
  Json(double number);
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Json(Integer number) : code(text(number)) {}

  using Field = std::pair<const char*, Json>;
  static Json object(std::span<const Field> fields);
  static Json object(std::initializer_list<Field> fields) { return object(std::span(fields.begin(), fields.size())); }

  template <class Items>
  static Json array(const Items& items) {
    std::string all;
    for (const auto& item : items) all += (all.empty() ? "" : ",") + Json(item).code;
    return verbatim("[" + all + "]");
  }

  // A string that keeps its line breaks and other controls, which the constructor turns into question marks.
  static Json exact(std::string_view string);

  static Json verbatim(std::string code);

  std::string code;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace texelnet
