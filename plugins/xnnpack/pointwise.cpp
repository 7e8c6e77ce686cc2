// Layers that work element by element, and so in any order of axes.

#include <algorithm>

#include "builder.hpp"

namespace texelnet::xnnpack {
namespace {

// XNNPACK sees the tensor as rows of one element, which it runs through as one array.
template <auto create, auto setup, class... Parameters>
void add_unary(Program& program, const View& in, const View& out, Parameters... parameters) {
  program.add_operator(
      {in, out}, [&](xnn_operator_t* op) { return create(1, 1, 1, parameters..., 0, op); },
      [=](xnn_operator_t op, pthreadpool_t pool) { return setup(op, product(in.shape), in.data(), out.data(), pool); });
}

template <auto create, auto setup, class... Parameters>
void unary(Builder& builder, const Layer& layer, Parameters... parameters) {
  const Order order = builder.order_of(layer);
  const View in = builder.input(layer, 0, order);
  add_unary<create, setup>(builder.program, in, builder.output(layer, order), parameters...);
}

// All three views have no gaps in `order`.
struct Operands {
  View a;
  View b;
  View out;
  Order order;
};

template <auto create, auto setup, class... Parameters>
void add_binary(Program& program, const Operands& x, Parameters... parameters) {
  program.add_operator(
      {x.a, x.b, x.out}, [&](xnn_operator_t* op) { return create(parameters..., 0, op); },
      [=](xnn_operator_t op, pthreadpool_t pool) {
        const Sizes a = permuted(x.a.shape, x.order);
        const Sizes b = permuted(x.b.shape, x.order);
        return setup(op, a.size(), a.data(), b.size(), b.data(), x.a.data(), x.b.data(), x.out.data(), pool);
      });
}

void add_sum(Program& program, const Operands& operands, Range range) {
  add_binary<xnn_create_add_nd_f32, xnn_setup_add_nd_f32>(program, operands, range.low, range.high);
}

void add_product(Program& program, const Operands& operands) {
  add_binary<xnn_create_multiply_nd_f32, xnn_setup_multiply_nd_f32>(program, operands, -INFINITY, INFINITY);
}

// In the order of the operand that would cost most to copy. A copy of a constant costs nothing.
Operands operands_of(Builder& builder, const Layer& layer) {
  need(layer.raw.input_count == 2, "it must have two inputs");
  const auto cost = [&](std::size_t i) { return layer.is_constant(i) ? 0 : layer.input(i).count; };
  const std::size_t rank = layer.output_shape().size();
  const Order order = builder.input(layer, cost(1) > cost(0) ? 1 : 0).with_rank(rank).order();
  return {builder.input(layer, 0, order), builder.input(layer, 1, order), builder.output(layer, order), order};
}

template <auto create, auto setup>
void arithmetic(Builder& builder, const Layer& layer) {
  const Range range = builder.absorb_clamp(layer);
  add_binary<create, setup>(builder.program, operands_of(builder, layer), range.low, range.high);
}

template <auto create, auto setup>
void extreme(Builder& builder, const Layer& layer) {
  add_binary<create, setup>(builder.program, operands_of(builder, layer));
}

void clamp(Builder& builder, const Layer& layer) {
  const std::optional<Range> range = range_of(layer);
  need(range && layer.shape() == layer.output_shape(), "its minimum must be one number below its maximum");
  if (range) unary<xnn_create_clamp_nc_f32, xnn_setup_clamp_nc_f32>(builder, layer, range->low, range->high);
}

// `affine` has one pair for each channel, or one for all.
void scale_and_shift(Builder& builder, const Layer& layer, const Affine& affine, Range range) {
  Program& program = builder.program;
  const Order order = builder.order_of(layer);
  Sizes shape(layer.rank(), 1);
  if (affine.scale.size() > 1) shape.at(1) = affine.scale.size();
  const View in = builder.input(layer, 0, order);
  const View scaled = program.temporary(in.shape, order);
  add_product(program, {in, program.constant(affine.scale, shape, order), scaled, order});
  add_sum(program, {scaled, program.constant(affine.shift, shape, order), builder.output(layer, order), order}, range);
}

void batch_norm(Builder& builder, const Layer& layer) {
  need(layer.rank() >= 2, "its input needs channels");
  scale_and_shift(builder, layer, affine_of(layer), builder.absorb_clamp(layer));
}

void hard_sigmoid(Builder& builder, const Layer& layer) {
  scale_and_shift(builder, layer, {{layer.real("alpha", 0.2F)}, {layer.real("beta", 0.5F)}}, {0, 1});
}

void silu(Builder& builder, const Layer& layer) {
  const Order order = builder.order_of(layer);
  const View in = builder.input(layer, 0, order);
  const View gate = builder.program.temporary(in.shape, order);
  add_unary<xnn_create_sigmoid_nc_f32, xnn_setup_sigmoid_nc_f32>(builder.program, in, gate);
  add_product(builder.program, {in, gate, builder.output(layer, order), order});
}

void leaky_relu(Builder& builder, const Layer& layer) {
  unary<xnn_create_leaky_relu_nc_f32, xnn_setup_leaky_relu_nc_f32>(builder, layer, layer.real("alpha", 0.01F));
}

void elu(Builder& builder, const Layer& layer) {
  unary<xnn_create_elu_nc_f32, xnn_setup_elu_nc_f32>(builder, layer, layer.real("alpha", 1));
}

void prelu(Builder& builder, const Layer& layer) {
  const float* slopes = layer.floats(1);
  const std::size_t channels = layer.input(1).count;
  need(layer.shape() == layer.output_shape(), "its slopes must not be larger than its input");
  if (channels == 1) return unary<xnn_create_leaky_relu_nc_f32, xnn_setup_leaky_relu_nc_f32>(builder, layer, *slopes);

  const Sizes shape = builder.input(layer, 1).with_rank(layer.rank()).shape;
  const std::size_t axis = std::find(shape.begin(), shape.end(), channels) - shape.begin();
  need(axis < shape.size(), "its slopes must lie along one axis");
  const View in = builder.input(layer, 0, with_last(axis, layer.rank()));
  const View out = builder.output(layer, with_last(axis, layer.rank()));
  builder.program.add_operator(
      {in, out},
      [&](xnn_operator_t* op) { return xnn_create_prelu_nc_f32(channels, channels, channels, slopes, 0, op); },
      [=](xnn_operator_t op, pthreadpool_t pool) {
        return xnn_setup_prelu_nc_f32(op, product(in.shape) / channels, in.data(), out.data(), pool);
      });
}

}  // namespace

Rules pointwise_rules() {
  return {{"Add", arithmetic<xnn_create_add_nd_f32, xnn_setup_add_nd_f32>},
          {"Sum", arithmetic<xnn_create_add_nd_f32, xnn_setup_add_nd_f32>},
          {"Sub", arithmetic<xnn_create_subtract_nd_f32, xnn_setup_subtract_nd_f32>},
          {"Mul", arithmetic<xnn_create_multiply_nd_f32, xnn_setup_multiply_nd_f32>},
          {"Div", arithmetic<xnn_create_divide_nd_f32, xnn_setup_divide_nd_f32>},
          {"Max", extreme<xnn_create_maximum_nd_f32, xnn_setup_maximum_nd_f32>},
          {"Min", extreme<xnn_create_minimum_nd_f32, xnn_setup_minimum_nd_f32>},
          {"Abs", unary<xnn_create_abs_nc_f32, xnn_setup_abs_nc_f32>},
          {"Neg", unary<xnn_create_negate_nc_f32, xnn_setup_negate_nc_f32>},
          {"Floor", unary<xnn_create_floor_nc_f32, xnn_setup_floor_nc_f32>},
          {"Ceil", unary<xnn_create_ceiling_nc_f32, xnn_setup_ceiling_nc_f32>},
          {"Round", unary<xnn_create_bankers_rounding_nc_f32, xnn_setup_bankers_rounding_nc_f32>},
          {"Sqrt", unary<xnn_create_square_root_nc_f32, xnn_setup_square_root_nc_f32>},
          {"Sigmoid", unary<xnn_create_sigmoid_nc_f32, xnn_setup_sigmoid_nc_f32>},
          {"HardSwish", unary<xnn_create_hardswish_nc_f32, xnn_setup_hardswish_nc_f32>},
          {"Relu", clamp},
          {"Clip", clamp},
          {"BatchNormalization", batch_norm},
          {"HardSigmoid", hard_sigmoid},
          {"SiLU", silu},
          {"LeakyRelu", leaky_relu},
          {"Elu", elu},
          {"PRelu", prelu}};
}

}  // namespace texelnet::xnnpack
