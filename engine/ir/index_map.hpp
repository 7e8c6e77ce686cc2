#pragma once

#include <vector>

#include "core/shape.hpp"
#include "core/size.hpp"

namespace texelnet::ir {

// Adds (output[from] / divisor % modulus) * step to the position along input axis `to`.
struct Digit {
  int from;
  int to;
  Index step = 1;
  Index divisor = 1;
  Size modulus = 0;  // None if 0.

  bool has_modulus() const { return !surely_equal(modulus, 0); }
};

// What lies beyond the input. With `none`, a map never goes there.
enum class Edge { none, constant, reflect, edge, wrap };

// Says which element of the input each element of the output is. Every layer that only moves data is one of these.
struct IndexMap {
  std::vector<Digit> digits;
  Sizes offsets;  // One for each input axis.
  Edge edge = Edge::none;
  float fill = 0;                      // For Edge::constant.
  int lookup_axis = -1;                // A second tensor, of the output's shape, gives the position along this axis.
  bool looks_up_each_element = false;  // Otherwise that tensor varies only along the axes that take this one's place.

  static IndexMap identity(int rank);

  // Output axis i is input axis order[i].
  static IndexMap transposing(const std::vector<int>& order);

  // NumPy's broadcasting.
  static IndexMap broadcasting(const Sizes& from, const Sizes& to);

  // Whether each output axis is the same input axis, moved by its offset.
  bool only_shifts() const;

  // Whether each slice of the output is a whole slice of the input, and so takes one fetch rather than four.
  bool keeps_slices(const Sizes& input, const Sizes& output) const;

  // Whether all the channels of an output pixel are the same element.
  bool ignores_channel(const Sizes& output) const;

  // The input's element for an output position, or -1 for the fill. `lookup` is the second tensor's element there.
  Index source(const Shape& input, const Shape& position, Index lookup = 0) const;
};

}  // namespace texelnet::ir
