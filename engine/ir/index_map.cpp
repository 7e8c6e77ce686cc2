#include "ir/index_map.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ir/layout.hpp"

namespace texelnet::ir {

IndexMap IndexMap::identity(int rank) {
  IndexMap map{{}, Sizes(rank)};
  for (int axis = 0; axis < rank; ++axis) map.digits.push_back({axis, axis});
  return map;
}

IndexMap IndexMap::transposing(const std::vector<int>& order) {
  IndexMap map = identity(static_cast<int>(order.size()));
  for (Digit& digit : map.digits) digit.to = order[digit.from];
  return map;
}

IndexMap IndexMap::broadcasting(const Sizes& from, const Sizes& to) {
  IndexMap map{{}, Sizes(from.size())};
  for (int axis = 0; axis < rank_of(from); ++axis) {
    const int output = axis + rank_of(to) - rank_of(from);
    if (!surely_equal(from[axis], 1) && from[axis] == to[output]) map.digits.push_back({output, axis});
  }
  return map;
}

bool IndexMap::only_shifts() const {
  for (int axis = 0; axis < std::ssize(digits); ++axis) {
    const Digit& digit = digits[axis];
    if (digit.from != axis || digit.to != axis || digit.step != 1 || digit.divisor != 1 || digit.has_modulus())
      return false;
  }
  return lookup_axis < 0 && digits.size() == offsets.size();
}

bool IndexMap::keeps_slices(const Sizes& input, const Sizes& output) const {
  if (input.empty() || output.empty() || looks_up_each_element) return false;
  const auto fills_slices = [](const Size& size) { return surely_equal(size % 4, 0); };
  const int from = channel_axis(output);
  const int to = channel_axis(input);
  if (!fills_slices(offsets[to]) || (lookup_axis >= 0 && lookup_axis <= std::max(from, to))) return false;
  const bool pads_whole_slices = edge == Edge::constant && fills_slices(input[to]);
  const bool keeps_channels = surely_equal(offsets[to], 0) && surely_equal(input[to], output[from]);
  if (edge != Edge::none && !pads_whole_slices && !keeps_channels) return false;
  int straight = 0;
  for (const Digit& digit : digits) {
    if (digit.from != from) {
      if (digit.to == to && digit.step % 4 != 0) return false;
    } else if (digit.to == to && digit.step == 1 && digit.divisor == 1 && fills_slices(digit.modulus)) {
      ++straight;
    } else {
      return false;
    }
  }
  return straight == 1;
}

bool IndexMap::ignores_channel(const Sizes& output) const {
  const auto reads_channel = [&](const Digit& digit) { return digit.from == channel_axis(output); };
  return surely_equal(OpenGrid::of(output).channels, 1) ||
         (lookup_axis < 0 && std::none_of(digits.begin(), digits.end(), reads_channel));
}

Index IndexMap::source(const Shape& input, const Shape& position, Index lookup) const {
  Index element = 0;
  for (int axis = 0; axis < rank_of(input); ++axis) {
    const Index size = input[axis];
    Index at = offsets[axis].fixed();
    for (const Digit& digit : digits) {
      if (digit.to != axis) continue;
      const Index quotient = position[digit.from] / digit.divisor;
      const Index modulus = digit.modulus.fixed();
      at += (modulus == 0 ? quotient : quotient % modulus) * digit.step;
    }
    if (axis == lookup_axis) {
      require(lookup >= -size && lookup < size, "the index ", lookup, " is outside an axis of size ", size);
      at = floor_mod(lookup, size);
    } else if (at < 0 || at >= size) {
      if (edge == Edge::constant) return -1;
      if (edge == Edge::wrap) at = floor_mod(at, size);
      if (edge == Edge::reflect && size > 1) at = size - 1 - std::abs(floor_mod(at, 2 * size - 2) - (size - 1));
      at = std::clamp<Index>(at, 0, size - 1);
    }
    element = element * size + at;
  }
  return element;
}

}  // namespace texelnet::ir
