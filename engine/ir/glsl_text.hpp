#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/shape.hpp"
#include "core/text.hpp"

// What a kernel needs to fill in its shader template.
namespace texelnet::ir {

// What a name in a template stands for: GLSL text, an integer, or a list of either.
// NOLINTBEGIN(google-explicit-constructor)
struct Binding {
  Binding(std::string code = "") : items{std::move(code)} {}
  Binding(const char* code) : items{code} {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Binding(Integer number) : items{text(number)} {}
  Binding(std::vector<std::string> list) : items(std::move(list)), is_list(true) {}
  Binding(const std::vector<Index>& list);

  std::vector<std::string> items;
  bool is_list = false;
};
// NOLINTEND(google-explicit-constructor)

using Bindings = std::map<std::string, Binding, std::less<>>;

// A GLSL float that is exactly `value`.
std::string literal(float value);

}  // namespace texelnet::ir
