// The operators that ONNX Runtime's optimiser makes by joining others. We take them apart, and fuse in our own way.

#include <algorithm>
#include <numeric>

#include "formats/onnx/rules.hpp"
#include "layers/composite.hpp"

namespace texelnet::onnx {
namespace {

Symbol plus_optional(Builder& builder, const Symbol& x, const Symbol& addend) {
  return addend ? builder.apply("Add", {x, addend}) : x;
}

// Takes the attributes that describe the activation out of `node`.
graph::Attributes take_activation(Node& node) {
  graph::Attributes taken;
  for (const char* name :
       {"activation", "activation_alpha", "activation_beta", "activation_gamma", "activation_params"}) {
    auto entry = node.attributes.values.extract(name);
    if (entry) taken.values[entry.key().substr(entry.key().find('_') + 1)] = std::move(entry.mapped());
  }
  if (const auto list = taken.values.extract("params")) {
    const auto* numbers = std::get_if<std::vector<float>>(&list.mapped());
    require(numbers != nullptr, "the attribute activation_params must be a list of numbers");
    if (!numbers->empty()) taken.values["alpha"] = numbers->front();
    if (numbers->size() > 1) taken.values["beta"] = (*numbers)[1];
  }
  return taken;
}

Symbol fused_activation(Builder& builder, const Symbol& x, graph::Attributes activation) {
  const auto names = {"Identity", "Relu",       "LeakyRelu", "ThresholdedRelu",    "Elu",
                      "Selu",     "Clip",       "Sigmoid",   "HardSigmoid",        "HardSwish",
                      "Tanh",     "ScaledTanh", "Softplus",  "ParametricSoftplus", "Softsign"};
  const std::string name = names.begin()[activation.choice("activation", names)];
  const Symbol alpha = scalar(activation.real("alpha", 1));
  const Symbol beta = scalar(activation.real("beta", 1));
  if (name == "Clip") {
    require(activation.has("beta"), "its Clip needs two bounds");
    return builder.apply("Clip", {x, alpha, beta});
  }
  if (name == "ScaledTanh" || name == "ParametricSoftplus") {
    const Symbol inner = builder.apply(name == "ScaledTanh" ? "Tanh" : "Softplus", {builder.apply("Mul", {x, beta})});
    return builder.apply("Mul", {inner, alpha});
  }
  activation.values.erase("activation");
  return builder.apply(Node{.op = name, .attributes = activation}.as(name), {x});
}

Symbols import_fused_conv(Builder& builder, Node& node) {
  const graph::Attributes activation = take_activation(node);
  const Symbol sums = builder.apply(node.as("Conv"), {node.input(0), node.input(1), node.input(2)});
  return {fused_activation(builder, plus_optional(builder, sums, node.input(3)), activation)};
}

Symbols import_fused_gemm(Builder& builder, Node& node) {
  const graph::Attributes activation = take_activation(node);
  return {fused_activation(builder, builder.apply(node.as("Gemm"), node.inputs), activation)};
}

// The order of the axes depends on the ranks, which may be unknown until an engine is built.
layers::Parts compose_fused_matmul(layers::Composer& composer) {
  const graph::Attributes& attributes = composer.call.attributes;
  const auto operand = [&](int input, const char* letter) {
    Integers order(composer.needed(input)->rank());
    std::iota(order.begin(), order.end(), 0);
    if (order.size() > 1) {
      if (attributes.flag(text("transBatch", letter).c_str()))
        std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
      if (attributes.flag(text("trans", letter).c_str())) std::swap(order[order.size() - 2], order.back());
    }
    return composer.transpose(composer.input(input), order);
  };
  const layers::Part product = composer.apply("MatMul", {operand(0, "A"), operand(1, "B")});
  return {composer.apply("Mul", {product, composer.scalar(attributes.real("alpha", 1))})};
}

Symbols import_fused_matmul(Builder& builder, Node& node) {
  return {builder.apply(composite(node.op, compose_fused_matmul, node.attributes), node.inputs)};
}

Symbols import_biased_gelu(Builder& builder, Node& node) {
  const Layer gelu = Layer("Gelu").set("approximate", node.op == "FastGelu" ? "tanh" : "none");
  return {builder.apply(gelu, {plus_optional(builder, node.input(0), node.input(1))})};
}

// Its outputs are those of a LayerNormalization, and then the sum that it normalised. The simplified one has no mean.
Symbols import_skip_layer_normalization(Builder& builder, Node& node) {
  // The bias goes first, so that it can join the product before it.
  const bool is_simplified = node.op != "SkipLayerNormalization";
  const Symbol sum =
      builder.apply("Add", {plus_optional(builder, node.input(0), node.input(is_simplified ? 3 : 4)), node.input(1)});
  Layer normalization(is_simplified ? "RMSNormalization" : "LayerNormalization");
  normalization.set("epsilon", node.attributes.real("epsilon", 1e-12F))
      .outputs(std::min(node.wanted_count, is_simplified ? 2 : 3));
  Symbols results = builder.apply_all(normalization, {sum, node.input(2), is_simplified ? Symbol() : node.input(3)});
  if (is_simplified) results.insert(results.begin() + 1, scalar(0));
  results.push_back(sum);
  return results;
}

}  // namespace

void add_fused(Rules& rules) {
  rules["com.microsoft.FusedConv"] = import_fused_conv;
  rules["com.microsoft.FusedGemm"] = import_fused_gemm;
  rules["com.microsoft.FusedMatMul"] = import_fused_matmul;
  rules["com.microsoft.BiasGelu"] = rules["com.microsoft.FastGelu"] = import_biased_gelu;
  rules["com.microsoft.SkipLayerNormalization"] = rules["com.microsoft.SkipSimplifiedLayerNormalization"] =
      import_skip_layer_normalization;
  rules["SimplifiedLayerNormalization"] = [](Builder& builder, Node& node) {
    return builder.apply_all(node.as("RMSNormalization"), node.inputs);
  };
}

}  // namespace texelnet::onnx
