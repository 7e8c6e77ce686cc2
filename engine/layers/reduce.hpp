#pragma once

#include <vector>

#include "layers/lowering.hpp"

namespace texelnet::layers {

enum class Combine { sum, product, max, min };

// `shape` with ones at `axes`.
template <class List>
List reduced_shape(List shape, const std::vector<int>& axes) {
  for (int axis : axes) shape[axis] = 1;
  return shape;
}

// The axes from `first` to the last.
std::vector<int> axes_from(int first, int rank);

// Combines the elements along `axes`, which keep a size of one. It runs in stages, and the result has 32 bits.
const Term* reduce(ir::Terms& terms, const Term* source, const std::vector<int>& axes, Combine combine);
const Term* reduce_mean(ir::Terms& terms, const Term* source, const std::vector<int>& axes);

// Two reductions that come from one sweep over their source.
struct Statistics {
  const Term* first;
  const Term* second;
};

// Whether an axis is short enough for those, which leave one fragment to go through all of it.
bool suits_one_sweep(const Size& size);

// The largest element along an axis, and the sum of exp(element - largest).
Statistics softmax_statistics(ir::Terms& terms, const Term* source, int axis);

// The mean along `axes`, and the variance.
Statistics moments(ir::Terms& terms, const Term* source, const std::vector<int>& axes);

// log(sum(exp(source - largest))) along `axes`. The largest element's 1 stays out of the sum, where it would swamp the
// rest.
const Term* log_sum_exp(ir::Terms& terms, const Term* source, const Term* largest, const std::vector<int>& axes);

// The same on the CPU. `shifted` has had the largest element taken from it.
std::vector<double> reduce(const std::vector<double>& values, const Shape& shape, const std::vector<int>& axes,
                           Combine combine);
std::vector<double> log_sum_exp(const std::vector<double>& shifted, const Shape& shape, const std::vector<int>& axes);

// For each element of `shape`, its value in a result of reduce().
std::vector<double> spread(const std::vector<double>& reduced, const Shape& shape, const std::vector<int>& axes);

}  // namespace texelnet::layers
