#include <algorithm>
#include <utility>

#include "layers/registry.hpp"
#include "layers/resize_taps.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Adds the axis to `map` if it only repeats or skips inputs at a regular rate.
bool add_if_regular(const AxisResizing& resizing, ir::IndexMap& map) {
  const bool is_open = resizing.input.is_open() || resizing.output.is_open();
  if (resizing.taps != 1 || (is_open && !resizing.has_fixed_rate)) return false;
  // A very short axis would look regular whatever happens at its ends.
  const Index times = is_open ? 4 : 1;
  const Index input = resizing.input.usual() * times;
  const ResizedAxis resized = resizing.at_sizes(input, resizing.output.usual() * times);
  const ir::Digit digit{resized.axis, resized.axis, std::max<Index>(input / resized.output, 1),
                        std::max<Index>(resized.output / input, 1)};
  for (Index at = 0; at < resized.output; ++at) {
    if (resized.positions[at] != resized.positions[0] + at / digit.divisor * digit.step) return false;
  }
  map.digits[resized.axis] = digit;
  map.offsets[resized.axis] = resized.positions[0];
  return true;
}

// A pixel for each pair of taps of each output. Its channels are a position, its weight, the next position and its
// weight.
const Term* tap_pairs(ir::Terms& terms, const AxisResizing& resizing) {
  const auto compute = [at_sizes = resizing.at_sizes](const Shape& sizes) {
    const ResizedAxis resized = at_sizes(sizes[0], sizes[1]);
    const Index in_pixel = std::min<Index>(resized.taps, 2);
    const Index pixels = std::ssize(resized.positions) / in_pixel;
    std::vector<float> values(4 * pixels);
    for (Index tap = 0; tap < std::ssize(resized.positions); ++tap) {
      float* position = &values[tap % in_pixel * 2 * pixels + tap / in_pixel];
      position[0] = static_cast<float>(resized.positions[tap]);
      position[pixels] = resized.weights[tap];
    }
    return Tensor({1, 4, pixels}, std::move(values));
  };
  return terms.sized_constant({{resizing.input, resizing.output}, compute},
                              {1, 4, resizing.output * ceil_div(resizing.taps, 2)});
}

// 1 for each output that takes the extrapolation value. Null if there can be none.
const Term* outside_flags(ir::Terms& terms, const AxisResizing& resizing, int rank) {
  if (!resizing.may_leave_input) return nullptr;
  const auto compute = [at_sizes = resizing.at_sizes](const Shape& sizes) {
    return Tensor({sizes[1]}, at_sizes(sizes[0], sizes[1]).outside);
  };
  Sizes along(rank, 1);
  along[resizing.axis] = resizing.output;
  return terms.reshape(terms.sized_constant({{resizing.input, resizing.output}, compute}, {resizing.output}), along);
}

// A corner is one way to take a tap from the pair of each axis.
ir::Bindings corner_bindings(const std::vector<AxisResizing>& axes) {
  std::vector<std::string> positions{""};
  std::vector<std::string> weights{"1.0"};
  for (const AxisResizing& resized : axes) {
    const std::vector<std::string> earlier_positions = std::exchange(positions, {});
    const std::vector<std::string> earlier_weights = std::exchange(weights, {});
    for (Index tap = 0; tap < std::min<Index>(resized.taps, 2); ++tap) {
      for (std::size_t i = 0; i < earlier_positions.size(); ++i) {
        const Index axis = resized.axis;
        positions.push_back(text(earlier_positions[i], "at", axis, " = int(taps", axis, "[", 2 * tap, "]); "));
        weights.push_back(text(earlier_weights[i], " * taps", axis, "[", 2 * tap + 1, "]"));
      }
    }
  }
  return {{"corners", positions.size()}, {"go_to", positions}, {"weight", weights}};
}

// A cubic filter overshoots, so this can be over 1.
double largest_gain(const AxisResizing& resizing) {
  if (resizing.input.is_open() || resizing.output.is_open()) return resizing.taps > 2 ? 4 : 1;
  const ResizedAxis resized = resizing.at_sizes(resizing.input.fixed(), resizing.output.fixed());
  std::vector<double> gains(resized.output, 0);
  for (Index i = 0; i < std::ssize(resized.weights); ++i) gains[i / resized.taps] += std::abs(resized.weights[i]);
  return std::max(1.0, *std::max_element(gains.begin(), gains.end()));
}

// Resizes one axis or two in one pass. Its further operands are their tap_pairs().
class Resampling final : public ir::Kernel {
 public:
  Resampling(const Sizes& input, std::vector<AxisResizing> axes) : shape(input), input_(input), axes_(std::move(axes)) {
    for (const AxisResizing& resizing : axes_) shape[resizing.axis] = resizing.output;
  }

  ir::KernelTraits traits() const override {
    Index taps = 1;
    for (const AxisResizing& each : axes_) taps *= each.taps;
    return {.only_picks = taps == 1,
            .fetches = taps,
            .may_be_pending = taps <= 4 && axes_[0].taps <= 2 && keeps_channels()};
  }

  bool keeps_channels() const {
    return std::none_of(axes_.begin(), axes_.end(),
                        [&](const AxisResizing& each) { return each.axis == ir::channel_axis(shape); });
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    const bool by_slice = keeps_channels();
    const ir::Form form = by_slice ? ir::Form::slice : ir::Form::element;
    accessors.share_across_sizes();
    std::vector<std::string> tables;
    Integers numbers;
    Integers pairs;
    std::vector<ir::Turns> turns;
    for (const AxisResizing& resizing : axes_) {
      tables.push_back(accessors.fetch(1 + static_cast<int>(tables.size()), ir::Form::slice));
      numbers.push_back(resizing.axis);
      pairs.push_back(ceil_div(resizing.taps, 2));
      if (pairs.back() > 1) turns.emplace_back(element_count(pairs));
    }
    ir::Bindings bindings = corner_bindings(axes_);
    bindings.insert({{"Value", ir::type_of(form)},
                     {"compute", by_slice ? "tn_compute_slice" : "tn_compute_element"},
                     {"fetch", accessors.fetch(0, form)},
                     {"table", tables},
                     {"rank", shape.size()},
                     {"position", accessors.axis_positions(shape)},
                     {"arguments", accessors.grid_arguments(input_)},
                     {"axes", axes_.size()},
                     {"axis", numbers},
                     {"pairs", pairs}});
    return {by_slice ? KernelCode::Computes::slice : KernelCode::Computes::element, shaders::resize, bindings, turns};
  }

  Sizes shape;  // Of its result.

 private:
  Sizes input_;
  std::vector<AxisResizing> axes_;
};

const Term* resample(ir::Terms& terms, const Term* source, const std::vector<AxisResizing>& axes) {
  const Resampling kernel(source->shape, axes);
  std::vector operands{source};
  for (const AxisResizing& resizing : axes) operands.push_back(tap_pairs(terms, resizing));
  const Term* result = terms.with_rule(PrecisionRule::as_first_operand, terms.kernel(kernel, kernel.shape, operands));
  if (result->traits.only_picks) return result;
  double size = source->bounds.largest_size();
  for (const AxisResizing& resizing : axes) size *= largest_gain(resizing);
  return terms.with_bounds({{-size, size}}, result);
}

class ResizeOperator : public GpuOperator {
 public:
  Signature signature() const override {
    return {.max_inputs = 4, .constant_inputs = {1, 2, 3}, .takes_real_sizes = true};
  }
  void check(const graph::Attributes& attributes) const override { check_resize_attributes(attributes); }
  std::vector<Operand> infer(const Call& call) const override { return {{resized_shape(call), call.type()}}; }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const std::vector<AxisResizing> axes = resized_axes(lowering.call);
    const Term* term = lowering.input(0);
    Sizes shape = term->shape;
    ir::IndexMap map = ir::IndexMap::identity(rank_of(shape));
    std::vector<std::vector<AxisResizing>> passes;
    for (const AxisResizing& resizing : axes) {
      if (add_if_regular(resizing, map)) {
        shape[resizing.axis] = resizing.output;
      } else if (!passes.empty() && passes.back().size() == 1 && passes.back()[0].taps * resizing.taps <= 4) {
        passes.back().push_back(resizing);
      } else {
        passes.push_back({resizing});
      }
    }
    if (!surely_equal(shape, term->shape)) term = terms.remap(term, shape, map);
    for (const std::vector<AxisResizing>& pass : passes) term = resample(terms, term, pass);
    for (const AxisResizing& resizing : axes) {
      if (const Term* outside = outside_flags(terms, resizing, rank_of(shape))) {
        term = terms.pointwise("tn_select(bvec4($a), $b, $c)",
                               {outside, terms.scalar(extrapolation(lowering.call)), term});
      }
    }
    return {term};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::vector<double> values = doubles_of(call.value());
    Shape shape = call.shape();
    for (const AxisResizing& resizing : resized_axes(call)) {
      const ResizedAxis resized = resizing.at_sizes(resizing.input.fixed(), resizing.output.fixed());
      const Index input = std::exchange(shape[resized.axis], resized.output);
      const Index inner = element_count(shape, resized.axis + 1, rank_of(shape));
      std::vector<double> next(element_count(shape));
      for (Index i = 0; i < std::ssize(next); ++i) {
        const Index at = i / inner % resized.output;
        for (Index tap = at * resized.taps; tap < (at + 1) * resized.taps; ++tap) {
          const Index from = (i / inner / resized.output * input + resized.positions[tap]) * inner + i % inner;
          next[i] += resized.weights[tap] * values[from];
        }
        if (resized.outside[at] != 0) next[i] = extrapolation(call);
      }
      values = std::move(next);
    }
    return {tensor_like(outputs[0], values)};
  }

 private:
  static float extrapolation(const Call& call) { return call.attributes.real("extrapolation_value", 0); }
};

}  // namespace

void add_resize(Registry& registry) { registry["Resize"] = std::make_shared<ResizeOperator>(); }

}  // namespace texelnet::layers
