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

  bool has(const std::string& name) const { return values.count(name) != 0; }
  Index integer(const std::string& name) const;
  Index integer(const std::string& name, Index fallback) const;
  bool flag(const std::string& name, bool fallback = false) const;
  float real(const std::string& name, float fallback) const;
  Integers integers(const std::string& name) const;  // Empty if missing.
  Tensor tensor(const std::string& name) const;      // No tensor if missing.

  // The position of the attribute's value among `choices`, the first of which is the default.
  int choice(const std::string& name, const std::vector<std::string>& choices) const;
};

}  // namespace texelnet::graph
