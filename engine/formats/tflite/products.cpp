// Convolutions and matrix products. Their weights are always input 1.

#include <algorithm>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "formats/tflite/constants.hpp"
#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"
#include "formats/tflite/windows.hpp"

namespace texelnet::tflite {
namespace {

// A quantised bias counts in steps of the product of both factors' scales.
Symbol bias_at(Node& node, std::size_t position, std::size_t source = 0) {
  if (!node.has(position)) return {};
  Symbol bias = node.apply("Reshape", node.plain(position), list_of({-1}));
  const Steps& of_source = node.declared(source).steps;
  const Steps& of_weights = node.declared(1).steps;
  if (is_floating(node.declared(position).type) || !of_source || !of_weights) return bias;
  const Symbol scales = node.apply("Mul", {of_weights.scales}, {of_source.scales});
  return node.apply("Mul", node.builder.cast(bias, DataType::float32), scales);
}

// One of the sizes of an input, as the file declares it.
Index declared_size(const Node& node, std::size_t input, Index axis) {
  const Shape& shape = node.declared(input).shape;
  return shape[resolve_axis(axis, rank_of(shape))];
}

void give_convolution(Node& node, const Order& weight_order, Index groups, int activation_field) {
  const Table& options = node.op.options;
  const int dilation_across = activation_field + 1;
  const int dilation_down = activation_field + 2;
  Layer layer = Sliding::of(options).layer("Conv");
  layer.groups(groups).dilation({options.integer(dilation_down, 1), options.integer(dilation_across, 1)});
  if (is_floating(node.declared(0).type)) take_bytes_as_signed(node, 1);
  const Symbol y = node.apply(layer, node.picture(0), node.arrange(node.as_stored(1), weight_order), bias_at(node, 2));
  node.give_picture(node.activate(y, activation_field));
}

void import_convolution(Node& node, const char* /*layer*/) {
  enum { activation = 3 };
  const Index channels = node.declared(0).shape.empty() ? 0 : declared_size(node, 0, -1);
  const Index groups = channels / std::max<Index>(declared_size(node, 1, -1), 1);
  give_convolution(node, channels_first(), std::max<Index>(groups, 1), activation);
}

void import_depthwise_convolution(Node& node, const char* /*layer*/) {
  enum { multiplier = 3, activation };
  // Converters do not all fill in the multiplier, so it counts only where the input's channels are not declared.
  const Shape& signature = node.declared(0).signature;
  const bool has_channels = !node.declared(0).shape.empty() && (signature.empty() || signature.back() != any_size);
  const Index groups = has_channels
                           ? declared_size(node, 0, -1)
                           : declared_size(node, 1, -1) / std::max<Index>(node.op.options.integer(multiplier), 1);
  give_convolution(node, {3, 0, 1, 2}, groups, activation);
}

// For a result whose size is known only once the network's inputs have theirs: it computes too much, and crops that.
Symbol convolve_to_computed_size(Node& node, const Sliding& sliding, const Symbol& bias) {
  const Integers spare{sliding.strides[0] - 1, sliding.strides[1] - 1};
  const Layer layer = Layer("ConvTranspose").stride(sliding.strides).set("output_padding", spare);
  const Symbol whole = node.apply(layer, node.picture(2), scattering_weights(node), bias);
  const Symbol size = node.apply("Gather", node.plain(0), list_of({1, 2}));
  const Symbol excess = node.apply("Sub", node.apply("Sub", picture_size(node, whole), list_of(spare)), size);
  const Symbol start = node.apply("Div", node.apply("Max", excess, list_of({0})), list_of({2}));
  return node.slice(whole, start, node.apply("Add", start, size), {2, 3});
}

void import_transposed_convolution(Node& node, const char* layer) {
  enum { activation = 3 };
  const Sliding sliding = Sliding::of(node.op.options);
  const Symbol bias = bias_at(node, 3, 2);
  Symbol y;
  if (node.input(0).symbol.constant) {
    const Shape shape = node.integers(0);
    require(shape.size() == 4, "its output's shape needs 4 sizes, not ", shape.size());
    // The size decides the padding.
    const Layer sized = Sliding{true, sliding.strides}.layer(layer).set("output_shape", Integers{shape[1], shape[2]});
    y = node.apply(sized, node.picture(2), scattering_weights(node), bias);
  } else {
    y = convolve_to_computed_size(node, sliding, bias);
  }
  node.give_picture(node.activate(y, activation));
}

// Both have filters of {depth, height, width, their first channels, their last}, and ours those last ones first.
void import_volume_convolution(Node& node, const char* layer) {
  enum { is_valid, stride_deep, stride_across, stride_down, activation, dilation_deep, dilation_across, dilation_down };
  const Table& options = node.op.options;
  const bool is_transposed = node.is("CONV_3D_TRANSPOSE");
  const Integers strides{options.integer(stride_deep), options.integer(stride_down), options.integer(stride_across)};
  Layer sliding = Sliding{is_transposed || options.byte(is_valid) == 0, strides}.layer(layer);
  sliding.dilation(
      {options.integer(dilation_deep, 1), options.integer(dilation_down, 1), options.integer(dilation_across, 1)});
  if (is_transposed)
    sliding.set("output_shape",
                integers_of(node.slice(list_of(node.integers(0)), list_of({1}), list_of({4}), {0}).constant));

  const Order order{0, 4, 1, 2, 3};
  const Symbol y = node.apply(sliding, node.arrange(node.input(is_transposed ? 2 : 0), order),
                              node.arrange(node.input(1), {4, 3, 0, 1, 2}), bias_at(node, is_transposed ? 3 : 2));
  node.give(node.activate(y, activation), order);
}

void import_fully_connected(Node& node, const char* /*layer*/) {
  enum { activation, weights_format, keeps_rank };
  require_support(node.op.options.byte(weights_format) == 0, "shuffled weights are not supported");
  if (is_floating(node.declared(0).type)) take_bytes_as_signed(node, 1);
  const Arranged& x = node.input(0);
  const Symbol weights = node.arrange(node.as_stored(1), file_order(2));
  const Symbol bias = bias_at(node, 2);
  const bool keeps_axes = node.op.options.byte(keeps_rank) != 0 && x.rank() != 2;
  if (keeps_axes && x.order == channels_first() && weights.constant) {
    const Symbol filters{weights.constant.reshaped({weights.constant.shape().at(0), declared_size(node, 1, 1), 1, 1})};
    node.give_picture(node.activate(node.apply("Conv", x.symbol, filters, bias), activation));
  } else if (keeps_axes) {
    const Symbol product = node.apply("MatMul", node.plain(0), node.transpose(weights, {1, 0}));
    node.give_plain(node.activate(bias ? node.apply("Add", product, bias) : product, activation), x.rank());
  } else {
    const Symbol rows = node.apply("Reshape", node.plain(0), list_of({-1, declared_size(node, 1, 1)}));
    node.give_plain(node.activate(node.apply(layer_with("Gemm", "transB", 1), rows, weights, bias), activation), 2);
  }
}

void import_batch_product(Node& node, const char* layer) {
  // The first two options say which factors are transposed.
  const auto factor = [&](int i) {
    Order order = file_order(node.input(i).rank());
    require(order.size() >= 2, "input ", i, " needs at least 2 axes");
    if (node.op.options.byte(i) != 0) std::swap(order[order.size() - 2], order.back());
    Symbol reals = node.arrange(node.input(i), order);
    if (node.declared_outputs[0].type != DataType::int32 || is_floating(node.declared(i).type)) return reals;
    // LiteRT's sums in int32 are of the bytes themselves, whatever their steps.
    return node.as_result_type(to_stored(node.builder, reals, node.declared(i)));
  };
  node.give_plain(node.apply(layer, factor(0), factor(1)), std::max(node.input(0).rank(), node.input(1).rank()));
}

}  // namespace

Rules product_rules() {
  static constexpr Rule rules[]{
      {"CONV_2D", import_convolution},
      {"DEPTHWISE_CONV_2D", import_depthwise_convolution},
      {"TRANSPOSE_CONV", import_transposed_convolution, "ConvTranspose"},
      {"CONV_3D", import_volume_convolution, "Conv"},
      {"CONV_3D_TRANSPOSE", import_volume_convolution, "ConvTranspose"},
      {"FULLY_CONNECTED", import_fully_connected},
      {"BATCH_MATMUL", import_batch_product, "MatMul"},
  };
  return rules;
}

}  // namespace texelnet::tflite
