#include <algorithm>
#include <array>
#include <string_view>

#include "core/text.hpp"
#include "formats/importing/quantisation.hpp"
#include "formats/onnx/rules.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet::onnx {
namespace {

// From inputs `first` and `first + 1`.
Quantisation quantisation_at(const Node& node, std::size_t first, Index axis = 1) {
  require(static_cast<bool>(node.input(first)), "input ", first, ", a scale, is missing");
  return {node.input(first), node.input(first + 1), axis};
}

// The input at `first`, with the scale and zero point that follow it.
Symbol dequantise_input(Builder& builder, const Node& node, std::size_t first, Index axis = 1) {
  return dequantise(builder, node.input(first), quantisation_at(node, first + 1, axis));
}

// With the scale and zero point at `first`. Without a zero point, the result has the type of the first input.
Symbols quantise_output(Builder& builder, const Node& node, const Symbol& y, std::size_t first) {
  const Symbol& x = node.input(0);
  const Tensor typed = x.real ? x.real->zero_point : node.input(2).constant;
  return {quantise(builder, y, quantisation_at(node, first), typed ? typed.type() : DataType::uint8)};
}

// The layer that "QLinearAdd" and its like stand for.
Layer plain_layer(const Node& node) { return node.as(node.op.substr(std::string_view("QLinear").size())); }

Quantisation stated_quantisation(Builder& builder, const Node& node) {
  Quantisation q = quantisation_at(node, 1, node.attributes.integer("axis", 1));
  q.has_four_bits = q.zero_point.has_four_bits || four_bit_type(node.attributes.integer("output_dtype", 0));
  const Index block = node.attributes.integer("block_size", 0);
  if (block == 0) return q;
  // The shapes of both are then the input's.
  q.scale = over_blocks(builder, q.scale, node.input(0), q.axis, block);
  if (q.zero_point) q.zero_point = over_blocks(builder, q.zero_point, node.input(0), q.axis, block);
  q.axis = 0;
  return q;
}

Symbols import_quantize(Builder& builder, Node& node) {
  require_support(!node.input(2).value, "its zero point must be a constant");
  const Index asked = node.attributes.integer("output_dtype", 0);
  const std::optional<DataType> narrow = four_bit_type(asked);
  const DataType type = node.input(2).constant ? node.input(2).constant.type()
                        : narrow               ? *narrow
                        : asked == 0           ? DataType::uint8
                                               : element_type(asked);
  return {quantise(builder, node.input(0), stated_quantisation(builder, node), type)};
}

Symbols import_dequantize(Builder& builder, Node& node) {
  const Symbol real = dequantise(builder, node.input(0), stated_quantisation(builder, node));
  const Index type = node.attributes.integer("output_dtype", 0);
  return {type == 0 ? real : builder.cast(real, element_type(type))};
}

// A bias counts in steps of the product of the scales of both factors, which are inputs 1 and 4.
Symbol dequantise_bias(Builder& builder, const Node& node, std::size_t position) {
  if (!node.input(position)) return {};
  const Symbol scale = builder.apply("Mul", {node.input(1), node.input(4)});
  return dequantise(builder, node.input(position), {scale, {}, -1});
}

Symbols import_qlinear_conv(Builder& builder, Node& node) {
  require_support(!node.attributes.flag("channels_last"), "channels_last is not supported");
  const Symbols inputs{dequantise_input(builder, node, 0), dequantise_input(builder, node, 3, 0),
                       dequantise_bias(builder, node, 8)};
  return quantise_output(builder, node, builder.apply(plain_layer(node), inputs), 6);
}

Symbols import_qlinear_matmul(Builder& builder, Node& node) {
  // A list of scales runs along the rows of the first factor, or the columns of the second.
  const auto factor = [&](std::size_t first, Index axis) {
    return dequantise_input(builder, node, first, node.input(first + 1).constant.shape().size() > 1 ? 0 : axis);
  };
  return quantise_output(builder, node, builder.apply("MatMul", {factor(0, -2), factor(3, -1)}), 6);
}

Symbols import_qgemm(Builder& builder, Node& node) {
  // Its alpha scales the bias too.
  const Layer gemm = node.as("Gemm").set("beta", node.attributes.real("alpha", 1));
  const Symbol weight = dequantise_input(builder, node, 3, node.attributes.flag("transB") ? 0 : 1);
  const Symbol y = builder.apply(gemm, {dequantise_input(builder, node, 0), weight, dequantise_bias(builder, node, 6)});
  return node.input(7) ? quantise_output(builder, node, y, 7) : Symbols{y};
}

Symbols import_qlinear_binary(Builder& builder, Node& node) {
  const Symbols inputs{dequantise_input(builder, node, 0), dequantise_input(builder, node, 3)};
  return quantise_output(builder, node, builder.apply(plain_layer(node), inputs), 6);
}

Symbols import_qlinear_unary(Builder& builder, Node& node) {
  Node plain{node.op.substr(std::string_view("QLinear").size()),
             node.attributes.integer("opset", node.opset),
             node.attributes,
             {dequantise_input(builder, node, 0)}};
  const bool channels_last = node.attributes.flag("channels_last");
  const auto transpose = [&](const Symbol& x, Integers order) {
    return channels_last ? builder.apply(Layer("Transpose").set("perm", std::move(order)), {x}) : x;
  };
  plain.inputs[0] = transpose(plain.inputs[0], {0, 3, 1, 2});
  const Symbol y = all_rules().at(plain.op)(builder, plain).front();
  return quantise_output(builder, node, transpose(y, {0, 2, 3, 1}), 3);
}

Symbols import_qlinear_concat(Builder& builder, Node& node) {
  Symbols parts;
  for (std::size_t i = 2; i < node.inputs.size(); i += 3) parts.push_back(dequantise_input(builder, node, i));
  return {quantise(builder, builder.apply(plain_layer(node), parts), quantisation_at(node, 0), DataType::uint8)};
}

Symbols import_qlinear_where(Builder& builder, Node& node) {
  const Symbols inputs{node.input(0), dequantise_input(builder, node, 1), dequantise_input(builder, node, 4)};
  return {quantise(builder, builder.apply(Layer("Where"), inputs), quantisation_at(node, 7), DataType::uint8)};
}

// How many of the node's first inputs it moves or picks from, so that it commutes with dequantising them.
std::size_t moved_input_count(const Node& node) {
  constexpr std::array<std::string_view, 17> movers{
      "DepthToSpace", "Expand",  "Flatten",   "Gather",    "GlobalMaxPool", "Identity",
      "MaxPool",      "Reshape", "Resize",    "Slice",     "Split",         "SpaceToDepth",
      "Squeeze",      "Tile",    "Transpose", "Unsqueeze", "Upsample"};
  if (node.op == "Concat") return node.inputs.size();
  return std::count(movers.begin(), movers.end(), node.op);
}

}  // namespace

Symbols import_keeping_real_form(Rule rule, Builder& builder, Node& node) {
  const std::shared_ptr<const RealForm> form = node.input(0).real;
  const std::size_t moved = form ? moved_input_count(node) : 0;
  if (moved == 0) return rule(builder, node);

  Node on_reals = node;
  for (std::size_t i = 0; i < moved; ++i) {
    on_reals.inputs[i] = dequantise(builder, node.inputs[i], {{form->scale}, {form->zero_point}});
  }
  const Symbols reals = rule(builder, on_reals);
  Symbols results = rule(builder, node);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i].real = std::make_shared<RealForm>(RealForm{reals[i], form->scale, form->zero_point});
  }
  return results;
}

void add_quantised(Rules& rules) {
  const auto microsoft = [&](const char* op) -> Rule& { return rules[text("com.microsoft.", op)]; };
  rules["QuantizeLinear"] = microsoft("QuantizeLinear") = import_quantize;
  rules["DequantizeLinear"] = microsoft("DequantizeLinear") = import_dequantize;
  rules["QLinearConv"] = microsoft("QLinearConv") = import_qlinear_conv;
  rules["QLinearMatMul"] = import_qlinear_matmul;
  microsoft("QGemm") = import_qgemm;
  microsoft("QLinearAdd") = microsoft("QLinearMul") = import_qlinear_binary;
  microsoft("QLinearConcat") = import_qlinear_concat;
  microsoft("QLinearWhere") = import_qlinear_where;
  for (const char* op : {"QLinearAveragePool", "QLinearGlobalAveragePool", "QLinearLeakyRelu", "QLinearReduceMean",
                         "QLinearSigmoid", "QLinearSoftmax"}) {
    microsoft(op) = import_qlinear_unary;
  }
}

}  // namespace texelnet::onnx
