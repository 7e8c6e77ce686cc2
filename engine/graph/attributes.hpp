#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/shape.hpp"
#include "texelnet/layer.hpp"

namespace texelnet::graph {

// A layer's attributes. A getter throws, naming the attribute, if it has another type or is missing with no default.
struct Attributes {
  std::map<std::string, Attribute> values;

  bool has(const char* name) const;
  Index integer(const char* name) const;
  Index integer(const char* name, Index fallback) const;
  bool flag(const char* name, bool fallback = false) const;
  float real(const char* name, float fallback) const;
  Integers integers(const char* name) const;  // Empty if missing.
  Tensor tensor(const char* name) const;      // No tensor if missing.

  // The position of the attribute's value among `choices`, the first of which is the default.
  int choice(const char* name, std::initializer_list<const char*> choices) const;
};

}  // namespace texelnet::graph
