#include "graph/attributes.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace texelnet::graph {
namespace {

template <class T>
T get(const Attributes& attributes, const char* name, const char* kind, T fallback) {
  const auto found = attributes.values.find(name);
  if (found == attributes.values.end()) return fallback;
  const T* value = std::get_if<T>(&found->second);
  if (value == nullptr) fail(ErrorCode::invalid_argument, "the attribute ", name, " must be ", kind);
  return *value;
}

}  // namespace

bool Attributes::has(const char* name) const { return values.count(name) != 0; }

Index Attributes::integer(const char* name) const {
  require(has(name), "the attribute ", name, " is missing");
  return integer(name, 0);
}

Index Attributes::integer(const char* name, Index fallback) const { return get(*this, name, "an integer", fallback); }

bool Attributes::flag(const char* name, bool fallback) const { return integer(name, fallback ? 1 : 0) != 0; }

float Attributes::real(const char* name, float fallback) const {
  if (has(name) && std::holds_alternative<Index>(values.at(name))) return static_cast<float>(integer(name));
  return get(*this, name, "a number", fallback);
}

Integers Attributes::integers(const char* name) const { return get(*this, name, "a list of integers", Integers{}); }

Tensor Attributes::tensor(const char* name) const { return get(*this, name, "a tensor", Tensor{}); }

int Attributes::choice(const char* name, std::initializer_list<const char*> choices) const {
  const std::string value = get(*this, name, "text", std::string(*choices.begin()));
  const auto found = std::find(choices.begin(), choices.end(), value);
  if (found == choices.end()) {
    fail(ErrorCode::unsupported, name, " \"", value, "\" is not one of ", join({choices.begin(), choices.end()}, ", "));
  }
  return static_cast<int>(found - choices.begin());
}

}  // namespace texelnet::graph
