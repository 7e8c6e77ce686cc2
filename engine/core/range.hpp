#pragma once

#include <algorithm>
#include <limits>

namespace texelnet {

// Bounds that some numbers keep to. By default there are none.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  double largest_size() const { return std::max(-lowest, highest); }
  bool holds(const Range& other) const { return lowest <= other.lowest && other.highest <= highest; }
};

}  // namespace texelnet
