#include "graph/attributes.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace texelnet::graph {
namespace {

template <class T>
T get(const Attributes& attributes, std::string_view name, const char* kind, T fallback) {
  const auto found = attributes.values.find(std::string(name));
  if (found == attributes.values.end()) return fallback;
  const T* value = std::get_if<T>(&found->second);
  if (value == nullptr) fail(ErrorCode::invalid_argument, "the attribute ", name, " must be ", kind);
  return *value;
}

}  // namespace

bool Attributes::has(std::string_view name) const { return values.count(std::string(name)) != 0; }

Index Attributes::integer(std::string_view name) const {
  require(has(name), "the attribute ", name, " is missing");
  return integer(name, 0);
}

Index Attributes::integer(std::string_view name, Index fallback) const {
  return get(*this, name, "an integer", fallback);
}

bool Attributes::flag(std::string_view name, bool fallback) const { return integer(name, fallback ? 1 : 0) != 0; }

float Attributes::real(std::string_view name, float fallback) const {
  if (has(name) && std::holds_alternative<Index>(values.at(std::string(name))))
    return static_cast<float>(integer(name));
  return get(*this, name, "a number", fallback);
}

Integers Attributes::integers(std::string_view name) const {
  return get(*this, name, "a list of integers", Integers{});
}

Tensor Attributes::tensor(std::string_view name) const { return get(*this, name, "a tensor", Tensor{}); }

int Attributes::choice(std::string_view name, std::initializer_list<const char*> choices) const {
  const std::string value = get(*this, name, "text", std::string(*choices.begin()));
  const auto found = std::find(choices.begin(), choices.end(), value);
  if (found == choices.end()) {
    fail(ErrorCode::unsupported, name, " \"", value, "\" is not one of ", join({choices.begin(), choices.end()}, ", "));
  }
  return static_cast<int>(found - choices.begin());
}

}  // namespace texelnet::graph
