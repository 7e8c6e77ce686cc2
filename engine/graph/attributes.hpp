#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/shape.hpp"
#include "texelnet/layer.hpp"

namespace texelnet::graph {

// A layer's attributes. A getter throws, naming the attribute, if it has another type or is missing with no default.
struct Attributes {
  std::map<std::string, Attribute> values;

  bool has(std::string_view name) const;
  Index integer(std::string_view name) const;
  Index integer(std::string_view name, Index fallback) const;
  bool flag(std::string_view name, bool fallback = false) const;
  float real(std::string_view name, float fallback) const;
  Integers integers(std::string_view name) const;  // Empty if missing.
  Tensor tensor(std::string_view name) const;      // No tensor if missing.

  // The position of the attribute's value among `choices`, the first of which is the default.
  int choice(std::string_view name, std::initializer_list<const char*> choices) const;
};

}  // namespace texelnet::graph
