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

// Combines windows of its operand. Along the channels it counts slices, whose four lanes only the last stage combines.
class ReductionStage final : public ir::Kernel {
 public:
  ReductionStage(const Sizes& input, const std::vector<int>& axes, Combine combine)
      : input_(input),
        sizes_(input),
        window_(input.size(), 1),
        combine_(combine),
        channels_(ir::channel_axis(input)),
        across_channels_(std::count(axes.begin(), axes.end(), channels_) != 0 && !surely_equal(input[channels_], 1)) {
    if (across_channels_) sizes_[channels_] = ceil_div(input[channels_], 4);
    shape = sizes_;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      const Index most = sizes_[*axis].most();
      const Index windows = ceil_div(most, most_steps_in_stage / element_count(window_.most()));
      // One window follows an open size. Of several, the number does.
      window_[*axis] = windows == 1 ? sizes_[*axis] : ceil_div(most, windows);
      shape[*axis] = windows == 1 ? 1 : ceil_div(sizes_[*axis], window_[*axis]);
    }
    is_last_ = surely_equal(shape, reduced_shape(shape, axes));
    if (across_channels_ && !is_last_) shape[channels_] *= 4;
  }

  ir::KernelTraits traits() const override {
    return {.rereads = false, .only_picks = combine_ == Combine::max || combine_ == Combine::min};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    const Sizes strides = strides_of(window_);
    const Size steps = element_count(window_);
    std::vector<std::string> in_window;
    Integers overshoots;
    for (int axis = 0; axis < rank_of(shape); ++axis) {
      if (surely_equal(window_[axis], 1)) {
        in_window.emplace_back("0");
      } else if (surely_equal(window_[axis], steps)) {
        in_window.emplace_back("i");
      } else {
        in_window.push_back(accessors.remainder(accessors.quotient("i", strides[axis]), window_[axis]));
      }
      const bool is_whole = surely_equal(sizes_[axis], window_[axis]) || surely_equal(sizes_[axis] % window_[axis], 0);
      overshoots.push_back(is_whole ? 0 : 1);
    }
    return {KernelCode::Computes::slice,
            shaders::reduce,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"combined", combiner_of(combine_).glsl},
             {"identity", ir::literal(combiner_of(combine_).identity)},
             {"rank", shape.size()},
             {"position", accessors.axis_positions(shape)},
             {"arguments", accessors.grid_arguments(input_)},
             {"size", accessors.numbers(sizes_)},
             {"window", accessors.numbers(window_)},
             {"in_window", in_window},
             {"overshoots", overshoots},
             {"steps", accessors.number(steps)},
             {"across_channels", across_channels_},
             {"channel_axis", channels_},
             {"channels", accessors.number(input_[channels_])},
             {"is_last", is_last_}},
            {steps}};
  }

  // How many elements each of its results comes from, at most.
  Index most_combined() const {
    return element_count(window_.most()) *
           (across_channels_ && is_last_ ? std::min<Index>(4, input_[channels_].most()) : 1);
  }

  Sizes shape;  // Of its result.

 private:
  Sizes input_;
  Sizes sizes_;
  Sizes window_;
  Combine combine_;
  int channels_;
  bool across_channels_;
  bool is_last_;
};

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
