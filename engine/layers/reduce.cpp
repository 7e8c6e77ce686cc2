#include "layers/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "layers/reduce_kernel.hpp"

namespace texelnet::layers {

namespace {

const Term* pair_along(ir::Terms& terms, const Term* source, const std::vector<int>& axes, Combine like, Pair pair) {
  const ReductionStage stage(source->shape, axes, like, pair);
  return terms.with_rule(PrecisionRule::fp32, terms.kernel(stage, stage.shape, {source}));
}

// The second along this axis, or with -1 the first along all.
const Term* one_of_pair(ir::Terms& terms, const Term* both, const Sizes& shape, int axis) {
  Sizes start(shape.size());
  if (axis >= 0) start[axis] = 1;
  return terms.crop(both, start, shape);
}

}  // namespace

std::vector<int> axes_from(int first, int rank) {
  std::vector<int> axes;
  for (int axis = first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

const Term* reduce(ir::Terms& terms, const Term* source, const std::vector<int>& axes, Combine combine) {
  while (!surely_equal(source->shape, reduced_shape(source->shape, axes))) {
    const ReductionStage stage(source->shape, axes, combine);
    const Term* result = terms.with_rule(PrecisionRule::fp32, terms.kernel(stage, stage.shape, {source}));
    source = combine == Combine::sum ? terms.adding_up(stage.most_combined(), source->bounds, result) : result;
  }
  return source;
}

const Term* reduce_mean(ir::Terms& terms, const Term* source, const std::vector<int>& axes) {
  const Term* sum = reduce(terms, source, axes, Combine::sum);
  return terms.pointwise("$a / $b", {sum, terms.number(element_count(source->shape) / element_count(sum->shape))});
}

bool suits_one_sweep(const Size& size) { return size.most() <= 1024; }

Statistics softmax_statistics(ir::Terms& terms, const Term* source, int axis) {
  const Term* both = pair_along(terms, source, {axis}, Combine::max, Pair::softmax);
  const Sizes reduced = reduced_shape(source->shape, {axis});
  return {one_of_pair(terms, both, reduced, -1), one_of_pair(terms, both, reduced, axis)};
}

// Each pass takes a few whole axes. The next gives the moments of its moments, since the variance of all is the mean of
// the variances plus the variance of the means.
Statistics moments(ir::Terms& terms, const Term* source, const std::vector<int>& axes) {
  const Sizes reduced = reduced_shape(source->shape, axes);
  std::vector<int> stacked_axes;
  for (std::vector<int> left = axes; !left.empty();) {
    std::vector<int> taken;
    for (Size count = 1; !left.empty(); left.pop_back()) {
      count *= source->shape[left.back()];
      if (!taken.empty() && !suits_one_sweep(count)) break;
      taken.insert(taken.begin(), left.back());
    }
    source = pair_along(terms, source, taken, Combine::sum, Pair::moments);
    stacked_axes.push_back(taken.back());
  }
  const Term* variance = nullptr;
  for (const int axis : stacked_axes) {
    const Term* part = one_of_pair(terms, source, reduced, axis);
    variance = variance == nullptr ? part : terms.sum(variance, part);
  }
  return {one_of_pair(terms, source, reduced, -1), variance};
}

const Term* log_sum_exp(ir::Terms& terms, const Term* source, const Term* largest, const std::vector<int>& axes) {
  const Term* powers = terms.pointwise("tn_select(greaterThanEqual($a, $b), vec4(0.0), exp($a - $b))",
                                       {source, largest}, ir::Terms::costly, ir::Role::exponential);
  const Term* ones = terms.pointwise("vec4(greaterThanEqual($a, $b))", {source, largest}, 1, ir::Role::test);
  // A compiler would be free to reorder a plain (count - 1) + rest.
  return terms.pointwise("tn_log1p(max($a - 1.0, 0.0) + $b)",
                         {reduce(terms, ones, axes, Combine::sum), reduce(terms, powers, axes, Combine::sum)},
                         ir::Terms::costly);
}

std::vector<double> reduce(const std::vector<double>& values, const Shape& shape, const std::vector<int>& axes,
                           Combine combine) {
  const Combiner& combiner = combiner_of(combine);
  const Shape reduced = reduced_shape(shape, axes);
  std::vector<double> result(element_count(reduced), combiner.identity);
  for_each_broadcast(reduced, shape,
                     [&](Index from, Index to) { result[to] = combiner.apply(result[to], values[from]); });
  return result;
}

std::vector<double> log_sum_exp(const std::vector<double>& shifted, const Shape& shape, const std::vector<int>& axes) {
  const Shape reduced = reduced_shape(shape, axes);
  std::vector<double> ones(element_count(reduced));
  std::vector<double> rest(ones.size());
  for_each_broadcast(reduced, shape,
                     [&](Index from, Index to) { (shifted[from] == 0 ? ones : rest)[to] += std::exp(shifted[from]); });
  for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = std::log1p(ones[i] - 1 + rest[i]);
  return rest;
}

std::vector<double> spread(const std::vector<double>& reduced, const Shape& shape, const std::vector<int>& axes) {
  std::vector<double> result(element_count(shape));
  for_each_broadcast(reduced_shape(shape, axes), shape, [&](Index to, Index from) { result[to] = reduced[from]; });
  return result;
}

}  // namespace texelnet::layers
