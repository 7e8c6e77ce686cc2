#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/half.hpp"
#include "core/shape.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

// Of the sizes of some floats, apart from zeros.
struct Summary {
  float smallest = std::numeric_limits<float>::max();
  float largest = 0;           // A NaN counts as infinite.
  std::uint32_t set_bits = 0;  // In any of them.

  Summary joined(const Summary& other) const {
    return {std::min(smallest, other.smallest), std::max(largest, other.largest), set_bits | other.set_bits};
  }
};

template <class Read>
Summary summarise(Index count, const Read& read) {
  Summary summary;
  for (Index i = 0; i < count; ++i) {
    const float size = std::abs(read(i));
    summary.set_bits |= same_bits<std::uint32_t>(size);
    summary.largest = std::isnan(size) ? std::numeric_limits<float>::infinity() : std::max(summary.largest, size);
    summary.smallest = size == 0 ? summary.smallest : std::min(summary.smallest, size);
  }
  return summary;
}

// It fetches no real numbers from a store.
Summary summarise(const Tensor& tensor);

}  // namespace texelnet
