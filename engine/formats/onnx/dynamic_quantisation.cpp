// Operators whose weights are quantised ahead, and whose activations are quantised in each frame or not at all.

#include "core/data_type.hpp"
#include "formats/onnx/rules.hpp"
#include "layers/convolution.hpp"
#include "layers/lowering.hpp"
#include "layers/matrix_operators.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::onnx {
namespace {

// Keeps its input, and what is worked out from that, in 32 bits. A scale can be far too small for fp16.
class Statistic : public layers::GpuOperator {
 public:
  std::vector<graph::Operand> infer(const graph::Call& call) const override { return {{call.sizes(), call.type()}}; }

  std::vector<const ir::Term*> lower(const layers::Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    return {terms.with_rule(ir::PrecisionRule::fp32, terms.pointwise("$a", {lowering.input(0)}, 0, ir::Role::choice))};
  }

  std::vector<Tensor> reference(const graph::Call& call,
                                const std::vector<graph::Operand>& /*outputs*/) const override {
    return {call.value()};
  }
};

// The bytes, their scale and their zero point.
Symbols quantise_by_range(Builder& builder, const Symbol& x) {
  const auto extreme = [&](const std::string& op) {
    const Symbol found = builder.apply(Layer("Reduce" + op).set("keepdims", 0), {x});
    return builder.apply(PrivateLayer("Identity", std::make_shared<Statistic>()),
                         {builder.apply(Layer(op), {found, scalar(0)})});
  };
  const auto as_byte = [&](const Symbol& steps) { return builder.apply("Clip", {steps, scalar(0), scalar(255)}); };
  const Symbol lowest = extreme("Min");
  const Symbol range = builder.apply("Sub", {extreme("Max"), lowest});
  const Symbol scale = builder.apply(
      "Where", {builder.apply("Greater", {range, scalar(0)}), builder.apply("Div", {range, scalar(255)}), scalar(1)});
  const auto in_steps = [&](const Symbol& real) {
    return builder.apply("Round", {builder.apply("Div", {real, scale})});
  };
  const Symbol zero = as_byte(builder.apply("Neg", {in_steps(lowest)}));
  const Symbol steps = as_byte(builder.apply("Add", {in_steps(x), zero}));
  return {builder.cast(steps, DataType::uint8), scale, builder.cast(zero, DataType::uint8)};
}

bool is_bytes(const Tensor& tensor) {
  return tensor && (tensor.type() == DataType::uint8 || tensor.type() == DataType::int8);
}

// For constant weights of this many outputs. No tensor if the zero points are not constants that suit them.
Tensor zero_points_of(const Symbol& weights, const Symbol& given, Index outputs) {
  if (!given) return Tensor({}, {0}).cast(weights.constant.type());
  const bool suits = is_bytes(given.constant) && given.constant.type() == weights.constant.type();
  return suits && (given.constant.size() == 1 || std::ssize(given.constant) == outputs) ? given.constant : Tensor();
}

Symbol less_zero_point(Builder& builder, const Symbol& bytes, const Symbol& zero_point) {
  const Symbol wide = builder.cast(bytes, DataType::int32);
  return zero_point ? builder.apply("Sub", {wide, builder.cast(zero_point, DataType::int32)}) : wide;
}

Symbol multiply_bytes(Builder& builder, const Symbol& a, const Symbol& b, Symbol a_zero, const Symbol& b_zero) {
  require(a && b, "it needs two factors");
  if (a_zero && (!a_zero.constant || a_zero.constant.shape().size() < 2)) a_zero = builder.line_up(a_zero, a, -2);
  const Shape& shape = b.constant.shape();
  if (is_bytes(b.constant) && shape.size() == 2 && b.constant.size() > 0) {
    if (const Tensor zero_points = zero_points_of(b, b_zero, shape[1])) {
      const layers::WeightMatrix matrix{.inputs = shape[0],
                                        .outputs = shape[1],
                                        .bits = 8,
                                        .codes = b.constant,
                                        .input_step = shape[1],
                                        .output_step = 1,
                                        .group_size = shape[0],
                                        .zero_points = zero_points};
      return builder.apply(
          PrivateLayer("MatMulInteger", std::make_shared<layers::ProductWithMatrices>(std::vector{matrix})),
          {a, a_zero});
    }
  }
  return builder.apply("MatMul", {less_zero_point(builder, a, a_zero), less_zero_point(builder, b, b_zero)});
}

// With the inputs of MatMulIntegerToFloat.
Symbols multiply_to_reals(Builder& builder, const Node& node) {
  require(node.input(2) && node.input(3), "it needs the scales of both factors");
  const Symbol sums = multiply_bytes(builder, node.input(0), node.input(1), node.input(4), node.input(5));
  const Symbol scales = builder.cast(builder.apply("Mul", {node.input(2), node.input(3)}), DataType::float32);
  const Symbol reals = builder.apply("Mul", {builder.cast(sums, DataType::float32), scales});
  const Symbol y = builder.apply("CastLike", {reals, node.input(3)});
  return {node.input(6) ? builder.apply("Add", {y, node.input(6)}) : y};
}

Symbols import_dynamic_matmul(Builder& builder, Node& node) {
  const Symbols a = quantise_by_range(builder, node.input(0));
  node.inputs = {a[0], node.input(1), a[1], node.input(2), a[2], node.input(3), node.input(4)};
  return multiply_to_reals(builder, node);
}

Symbols import_conv_integer(Builder& builder, Node& node) {
  const Symbol x = less_zero_point(builder, node.input(0), node.input(2));
  const Symbol& weights = node.input(1);
  require(static_cast<bool>(weights), "its weights are missing");
  if (is_bytes(weights.constant) && !weights.constant.shape().empty()) {
    if (const Tensor zero_points = zero_points_of(weights, node.input(3), weights.constant.shape()[0])) {
      Layer conv = node.as("Conv");
      graph::Access::edit(conv).definition = layers::convolution_with_zero_points(zero_points);
      return {builder.apply(conv, {x, weights})};
    }
  }
  const Symbol zero_point = node.input(3) ? builder.line_up(node.input(3), weights, 0) : Symbol{};
  return {builder.apply(node.as("Conv"), {x, less_zero_point(builder, weights, zero_point)})};
}

// It takes its weights as {directions, inputs, gates}, with a scale for each direction or each gate.
Symbols import_dynamic_lstm(Builder& builder, Node& node) {
  constexpr std::size_t first_scale = 8;
  for (std::size_t i = 0; i < 2; ++i) {
    const auto lined_up = [&](std::size_t position) {
      const Symbol real = builder.cast(node.input(first_scale + 2 * i + position), DataType::float32);
      return builder.apply("Reshape", {real, list_of({0, 1, -1})});
    };
    const Symbol steps = builder.apply("Sub", {builder.cast(node.input(1 + i), DataType::float32), lined_up(1)});
    node.inputs[1 + i] = builder.apply(Transpose({0, 2, 1}), {builder.apply("Mul", {steps, lined_up(0)})});
  }
  node.inputs.resize(first_scale);
  return builder.apply_all(node.as("LSTM"), node.inputs);
}

}  // namespace

void add_dynamic_quantisation(Rules& rules) {
  rules["DynamicQuantizeLinear"] = [](Builder& builder, Node& node) {
    return quantise_by_range(builder, node.input(0));
  };
  rules["MatMulInteger"] = [](Builder& builder, Node& node) {
    return Symbols{multiply_bytes(builder, node.input(0), node.input(1), node.input(2), node.input(3))};
  };
  rules["ConvInteger"] = import_conv_integer;
  rules["com.microsoft.MatMulIntegerToFloat"] = [](Builder& builder, Node& node) {
    return multiply_to_reals(builder, node);
  };
  rules["com.microsoft.DynamicQuantizeMatMul"] = import_dynamic_matmul;
  rules["com.microsoft.DynamicQuantizeLSTM"] = import_dynamic_lstm;
}

}  // namespace texelnet::onnx
