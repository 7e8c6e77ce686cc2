#include "layers/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Longer loops would leave too few fragments to fill a GPU, and lose more to rounding.
constexpr Index most_steps_in_stage = 256;

struct Combiner {
  const char* glsl;
  float identity;
  double (*apply)(double, double);
};

const Combiner& combiner_of(Combine combine) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  static constexpr std::array<Combiner, 4> combiners{{
      {"a + b", 0, [](double a, double b) { return a + b; }},
      {"a * b", 1, [](double a, double b) { return a * b; }},
      {"max(a, b)", -infinity, [](double a, double b) { return std::max(a, b); }},
      {"min(a, b)", infinity, [](double a, double b) { return std::min(a, b); }},
  }};
  return combiners.at(static_cast<int>(combine));
}

// Combines windows of `source`. Along the channels it counts slices, whose four lanes only the last stage combines.
const Term* reduce_stage(ir::Terms& terms, const Term* source, const std::vector<int>& axes, Combine combine) {
  const int channels = ir::channel_axis(source->shape);
  const bool across_channels = std::count(axes.begin(), axes.end(), channels) != 0 && source->shape[channels] > 1;
  Shape sizes = source->shape;
  if (across_channels) sizes[channels] = source->grid().slices();

  Shape window(sizes.size(), 1);
  Shape shape = sizes;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    shape[*axis] = ceil_div(sizes[*axis], most_steps_in_stage / element_count(window));
    window[*axis] = ceil_div(sizes[*axis], shape[*axis]);
  }
  const bool is_last = shape == reduced_shape(shape, axes);
  if (across_channels && !is_last) shape[channels] *= 4;

  ir::Kernel kernel;
  kernel.rereads = false;
  kernel.only_picks = combine == Combine::max || combine == Combine::min;
  kernel.write = [=](ir::Accessors& accessors, const ir::Variant& /*variant*/) {
    return KernelCode{KernelCode::Computes::slice,
                      shaders::reduce,
                      {{"fetch", accessors.fetch(0, ir::Form::slice)},
                       {"combined", combiner_of(combine).glsl},
                       {"identity", ir::literal(combiner_of(combine).identity)},
                       {"rank", shape.size()},
                       {"position", ir::axis_positions(shape)},
                       {"arguments", ir::grid_arguments(source->shape)},
                       {"size", sizes},
                       {"window", window},
                       {"window_stride", strides_of(window)},
                       {"steps", element_count(window)},
                       {"across_channels", across_channels},
                       {"channel_axis", channels},
                       {"channels", source->shape[channels]},
                       {"is_last", is_last}},
                      {static_cast<double>(element_count(window))}};
  };
  const Term* result = terms.with_rule(PrecisionRule::fp32, terms.kernel(kernel, shape, {source}));
  if (combine != Combine::sum) return result;
  const Index lanes = across_channels && is_last ? std::min<Index>(4, source->shape[channels]) : 1;
  return terms.adding_up(element_count(window) * lanes, source->bounds, result);
}

}  // namespace

Shape reduced_shape(Shape shape, const std::vector<int>& axes) {
  for (int axis : axes) shape[axis] = 1;
  return shape;
}

std::vector<int> axes_from(int first, int rank) {
  std::vector<int> axes;
  for (int axis = first; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

const Term* reduce(ir::Terms& terms, const Term* source, const std::vector<int>& axes, Combine combine) {
  while (source->shape != reduced_shape(source->shape, axes)) source = reduce_stage(terms, source, axes, combine);
  return source;
}

const Term* reduce_mean(ir::Terms& terms, const Term* source, const std::vector<int>& axes) {
  const Term* sum = reduce(terms, source, axes, Combine::sum);
  const Index count = element_count(source->shape) / element_count(sum->shape);
  return terms.pointwise("$a / $b", {sum, terms.scalar(static_cast<float>(count))});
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
