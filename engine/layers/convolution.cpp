#include "layers/convolution.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/channel_moves.hpp"

namespace texelnet::layers {
namespace {

constexpr Index most_parts = 4;

// Each position of the taps costs a turn of the outer loop too, and one more to leave each inner loop.
bool has_too_long_loops(const Convolution& convolution) {
  const Index slices = ceil_div(convolution.inputs_per_group(), 4);
  const Index taps = convolution.window.taps();
  return slices * taps > max_loop_steps || (slices > 1 && (slices + 1 + most_parts) * taps >= 2 * max_loop_steps - 1);
}

// The same convolution of input channels `first` to `first + count`.
Convolution part_of(Convolution whole, Index first, Index count) {
  const Index taps = whole.window.taps();
  const WeightReader all(whole);
  std::vector<float> weights;
  for (Index output = 0; output < whole.outputs; ++output) {
    for (Index i = 0; i < count * taps; ++i) weights.push_back(all(output, first * taps + i));
  }
  whole.inputs = count;
  whole.set_plain_weights(std::move(weights));
  if (first > 0) whole.affine.shift.assign(whole.outputs, 0);
  return whole;
}

const Term* convolve_in_halves(ir::Terms& terms, const Term* source, const Convolution& whole) {
  const auto half = [&](Index first, Index count) {
    Sizes start(source->shape.size());
    Sizes shape = source->shape;
    start[1] = first;
    shape[1] = count;
    return terms.with_rule(PrecisionRule::fp32,
                           convolve(terms, terms.crop(source, start, shape), part_of(whole, first, count)));
  };
  const Index middle = round_up(whole.inputs / 2, 4);
  const Term* first = half(0, middle);
  return terms.sum(first, half(middle, whole.inputs - middle));
}

// The convolution's own padding costs less than a Pad layer's. This gives what `source` pads, if it can take over.
const Term* take_over_padding(const Term* source, Window& window) {
  if (source->shape.size() != 4 || !source->only_shifts()) return source;
  const ir::IndexMap& map = source->map;
  const Sizes& inner = source->operands[0]->shape;
  if (map.edge != ir::Edge::constant || map.fill != 0) return source;
  for (int axis = 0; axis < 4; ++axis) {
    const Size added = source->shape[axis] - inner[axis];
    if (map.offsets[axis].is_open() || map.offsets[axis] > 0 || !surely_at_most(-map.offsets[axis], added))
      return source;
    if (axis < 2 && !surely_equal(added, 0)) return source;
  }
  for (const int axis : {2, 3}) {
    Slide& slide = axis == 2 ? window.y : window.x;
    slide.pad_after += slide.input - inner[axis] + map.offsets[axis];
    slide.input = inner[axis];
    slide.pad_before -= map.offsets[axis];
  }
  return source->operands[0];
}

// Which columns a step fetches is part of its shader. So padding in front that follows an open size is left to a map.
const Term* with_open_padding(ir::Terms& terms, const Term* source, Window& window) {
  if (!window.y.pad_before.is_open() && !window.x.pad_before.is_open()) return source;
  Sizes shape = source->shape;
  ir::IndexMap padding = ir::IndexMap::identity(rank_of(shape));
  padding.edge = ir::Edge::constant;
  for (int axis = 2; axis < rank_of(shape); ++axis) {
    Slide& slide = axis == rank_of(shape) - 1 ? window.x : window.y;
    shape[axis] = slide.input += slide.pad_before;
    padding.offsets[axis] = -std::exchange(slide.pad_before, 0);
  }
  return terms.remap(source, shape, padding);
}

// A loop for each part of a concatenation saves storing it. Each makes the shader longer, so there may only be a few.
bool can_read_in_parts(const Term& source, const Convolution& convolution) {
  if (source.kind != Term::Kind::concat || source.axis != 1 || std::ssize(source.operands) > most_parts) return false;
  const auto fills_slices = [](const Term* part) { return part->shape[1] % 4 == 0; };
  const auto is_open = [](const Term* part) { return part->shape[1].is_open(); };
  if (source.is_in_place || std::any_of(source.operands.begin(), source.operands.end(), is_open)) return false;
  return convolution.groups == 1 && std::all_of(source.operands.begin(), source.operands.end() - 1, fills_slices);
}

// Only integers need bounds, so real weights are not read for them.
const Term* add_convolution(ir::Terms& terms, const Convolution& convolution, const ir::Bounds& input,
                            const Sizes& shape, std::vector<const Term*> operands) {
  const Term* result = terms.kernel(convolution_kernel(convolution, shape[0]), shape, std::move(operands));
  const Index row_size = convolution.inputs_per_group() * convolution.window.taps();
  if (is_floating(convolution.weights.type())) return terms.adding_up(row_size, {}, result);

  const WeightReader all(convolution);
  ir::Bounds weights = ir::Bounds::of(0.0F);
  ir::Bounds biases = weights;
  double gain = 0;
  for (Index output = 0; output < convolution.outputs; ++output) {
    double sizes = 0;
    for (Index i = 0; i < row_size; ++i) {
      const float weight = all(output, i) * convolution.affine.scale[output];
      weights = weights.joined(ir::Bounds::of(weight));
      sizes += std::abs(weight);
    }
    gain = std::max(gain, sizes);
    biases = biases.joined(ir::Bounds::of(convolution.affine.shift[output]));
  }
  const ir::Bounds addends = bounds::product(input, weights).joined(biases);
  const ir::Bounds products = bounds::product(input, {{weights.lowest < 0 ? -gain : 0, gain}, weights.step});
  return terms.with_bounds(bounds::sum(products.joined(ir::Bounds::of(0.0F)), biases),
                           terms.adding_up(row_size, addends, result));
}

}  // namespace

graph::ChannelAffine Convolution::affine_of(Index outputs, std::vector<float> bias,
                                            const std::optional<graph::ChannelAffine>& then) {
  bias.resize(outputs);
  if (!then) return {std::vector<float>(outputs, 1), bias};
  for (Index i = 0; i < outputs; ++i) bias[i] = bias[i] * then->scale[i] + then->shift[i];
  return {then->scale, bias};
}

void Convolution::set_plain_weights(std::vector<float> values) {
  const Shape shape{std::ssize(values)};
  weights = Tensor(shape, std::move(values));
  has_outputs_last = false;
  zero_points = {};
}

Convolution Convolution::without_signs() const {
  const WeightReader all(*this);
  Convolution sizes = *this;
  std::vector<float> values;
  for (Index output = 0; output < outputs; ++output) {
    for (Index i = 0; i < inputs_per_group() * window.taps(); ++i) values.push_back(std::abs(all(output, i)));
    sizes.affine.scale[output] = std::abs(affine.scale[output]);
    sizes.affine.shift[output] = std::abs(affine.shift[output]);
  }
  sizes.set_plain_weights(std::move(values));
  return sizes;
}

WeightReader::WeightReader(const Convolution& convolution)
    : derived_(convolution.derived_weight),
      values_(convolution.weights),
      output_step_(convolution.has_outputs_last ? 1 : convolution.inputs_per_group() * convolution.window.taps()),
      position_step_(convolution.has_outputs_last ? convolution.outputs : 1),
      zero_points_(convolution.outputs) {
  if (!convolution.zero_points) return;
  const FloatReader given(convolution.zero_points);
  for (Index i = 0; i < convolution.outputs; ++i) zero_points_[i] = given[i % std::ssize(convolution.zero_points)];
}

Size Convolution::flops(const Size& images) const {
  return 2 * outputs * inputs_per_group() * window.taps() * images * window.y.output * window.x.output;
}

Tensor Convolution::reference(const Call& call, const Operand& output,
                              void (*add)(const Window&, const float*, const float*, double*)) const {
  const Tensor input = call.value().cast(DataType::float32);
  const WeightReader all(*this);
  std::vector<float> filter(window.taps());
  const Index output_area = (window.y.output * window.x.output).fixed();
  const Index input_area = (window.y.input * window.x.input).fixed();
  std::vector<double> result(element_count(output.shape()));
  for (Index plane = 0; plane * output_area < std::ssize(result); ++plane) {
    double* sums = &result[plane * output_area];
    std::fill_n(sums, output_area, affine.shift[plane % outputs]);
    for (Index i = 0; i < inputs_per_group(); ++i) {
      const Index from = plane / outputs_per_group() * inputs_per_group() + i;
      for (Index tap = 0; tap < window.taps(); ++tap) filter[tap] = all(plane % outputs, i * window.taps() + tap);
      add(window, input.floats().data() + from * input_area, filter.data(), sums);
    }
  }
  return tensor_like(output, result);
}

std::vector<const Term*> FilterOperator::lower(const Lowering& lowering) const {
  const Call& call = lowering.call;
  const Term* result = call.value(1) ? with_constant_weights(lowering) : with_computed_weights(lowering);
  if (!call.has(2) || absorbs_affine(call)) return {result};
  Sizes along_channels(call.rank(), 1);
  along_channels[1] = result->shape[1];
  return {lowering.terms.sum(result, lowering.terms.reshape(lowering.input(2), along_channels))};
}

std::vector<float> FilterOperator::constant_bias(const Call& call) {
  return call.has(2) && call.value(2) ? call.floats(2) : std::vector<float>();
}

double FilterOperator::steps(const Call& call, const Sizes& output) const {
  const Index pixels =
      std::max(element_count(call.sizes().usual(), 2, call.rank()), element_count(output.usual(), 2, call.rank()));
  return steps_for_each(call.sizes(1), output[0].usual() * pixels);
}

std::vector<Operand> FilterOperator::output_of(const Call& call, const Window& window, Index channels) {
  if (call.has(2)) {
    require(element_count(call.shape(2)) == channels, "it has ", channels, " outputs but a bias of shape ",
            call.shape(2));
  }
  return {{window.output_shape(call.sizes(), channels), call.type()}};
}

const Term* convolve(ir::Terms& terms, const Term* source, Convolution convolution) {
  if (has_too_long_loops(convolution)) {
    require_support(convolution.groups == 1 && convolution.inputs > 4, "its window is too large");
    return convolve_in_halves(terms, source, convolution);
  }
  const Sizes shape = convolution.window.output_shape(source->shape, convolution.outputs);
  source = with_open_padding(terms, take_over_padding(source, convolution.window), convolution.window);
  if (std::vector<const Term*> parts = fold_channel_moves(terms, source, convolution, most_parts); !parts.empty()) {
    return add_convolution(terms, convolution, source->bounds, shape, std::move(parts));
  }
  if (can_read_in_parts(*source, convolution)) {
    for (const Term* part : source->operands) convolution.parts.push_back(part->shape[1].fixed());
    return add_convolution(terms, convolution, source->bounds, shape, source->operands);
  }
  if (convolution.is_depthwise() && convolution.outputs != convolution.inputs) {
    // Repeating each channel for each of its outputs leaves a plain depthwise convolution.
    ir::IndexMap repeating = ir::IndexMap::identity(rank_of(shape));
    repeating.digits[1].divisor = convolution.outputs_per_group();
    Sizes repeated = source->shape;
    repeated[1] = convolution.inputs = convolution.groups = convolution.outputs;
    source = terms.remap(source, repeated, repeating);
  }
  return add_convolution(terms, convolution, source->bounds, shape, {source});
}

}  // namespace texelnet::layers
