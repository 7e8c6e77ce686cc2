#include "core/data_type.hpp"
#include "core/text.hpp"
#include "formats/onnx/rules.hpp"

namespace texelnet::onnx {
namespace {

Symbols import_constant(Builder& /*builder*/, Node& node) {
  require_support(node.attributes.values.size() == 1, "only dense numbers are supported");
  const Attribute& value = node.attributes.values.begin()->second;
  if (const auto* tensor = std::get_if<Tensor>(&value)) return {Symbol{*tensor}};
  if (const auto* real = std::get_if<float>(&value)) return {scalar(*real)};
  if (const auto* integer = std::get_if<Index>(&value)) return {Symbol{Tensor::from_integers({}, {*integer})}};
  if (const auto* integers = std::get_if<Integers>(&value)) return {list_of(*integers)};
  const auto* reals = std::get_if<std::vector<float>>(&value);
  require_support(reals != nullptr, "string tensors are not supported");
  return {Symbol{Tensor({static_cast<Index>(reals->size())}, *reals)}};
}

// PyTorch writes an If for each squeeze of an open size.
Symbols import_if(Builder& builder, Node& node) {
  const std::size_t count = node.inputs.size() / 2;
  Symbols results;
  for (std::size_t i = 1; i <= count; ++i)
    results.push_back(builder.choose(node.input(0), node.input(i), node.input(count + i)));
  return results;
}

// Real numbers cannot be followed as sizes, so a real range with a computed end is counted in integers.
Symbols import_range(Builder& builder, Node& node) {
  const Symbol& start = node.input(0);
  const Tensor step = node.input(2).constant;
  const bool has_real_step =
      step.size() == 1 && is_floating(step.type()) && step.cast(DataType::float32).floats()[0] != 0;
  if (!has_real_step || !start.constant || !node.input(1).value) return import_plain(builder, node);

  const Symbol ratio = builder.apply("Div", {builder.apply("Sub", {node.input(1), start}), {step}});
  const Symbol count = builder.cast(builder.apply("Ceil", {ratio}), DataType::int64);
  const Symbol positions = builder.cast(builder.apply("Range", {list_of({0}), count, list_of({1})}), step.type());
  return {builder.apply("Add", {builder.apply("Mul", {positions, {step}}), start})};
}

Symbols import_swish(Builder& builder, Node& node) {
  const Symbol& x = node.input(0);
  const float alpha = node.attributes.real("alpha", node.op == "QuickGelu" ? 1.702F : 1);
  return {builder.apply("Mul", {x, builder.apply("Sigmoid", {builder.apply("Mul", {x, scalar(alpha)})})})};
}

Symbols import_lp_normalization(Builder& builder, Node& node) {
  const Index p = node.attributes.integer("p", 2);
  require(p == 1 || p == 2, "p must be 1 or 2, not ", p);
  const Symbol& x = node.input(0);
  const Symbol norm = builder.apply(Layer(text("ReduceL", p)), {x, list_of({node.attributes.integer("axis", -1)})});
  // Where the norm is zero, so is the result.
  const Symbol divisor = builder.apply("Where", {builder.apply("Greater", {norm, scalar(0)}), norm, scalar(1)});
  return {builder.apply("Div", {x, builder.apply("CastLike", {divisor, x})})};
}

}  // namespace

void add_compositions(Rules& rules) {
  rules["Constant"] = import_constant;
  rules["If"] = import_if;
  rules["LpNormalization"] = import_lp_normalization;
  rules["Range"] = import_range;
  rules["Swish"] = rules["com.microsoft.QuickGelu"] = import_swish;
}

}  // namespace texelnet::onnx
