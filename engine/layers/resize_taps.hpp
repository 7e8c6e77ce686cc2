#pragma once

#include <vector>

#include "layers/lowering.hpp"

namespace texelnet::layers {

// The weight of a sample at this distance, by Keys's cubic with coefficient `a`.
double cubic_weight(double distance, double a);

// How Resize treats one axis: each output is a weighted sum of `taps` inputs.
struct ResizedAxis {
  int axis = 0;
  Index output = 0;
  Index taps = 1;
  std::vector<Index> positions = {};  // For output * taps + tap.
  std::vector<float> weights = {};
  std::vector<float> outside = {};  // 1 for each output that takes the extrapolation value, else 0.
};

// The same for an axis whose sizes may be open.
struct AxisResizing {
  int axis;
  Size input;
  Size output;
  Index taps;
  bool may_leave_input;
  bool has_fixed_rate;  // Each input position is treated alike at any size.
  std::function<ResizedAxis(Index input, Index output)> at_sizes;
};

void check_resize_attributes(const graph::Attributes& attributes);
Sizes resized_shape(const Call& call);

// The axes that a call of Resize changes.
std::vector<AxisResizing> resized_axes(const Call& call);

}  // namespace texelnet::layers
