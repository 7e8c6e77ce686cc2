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

Symbols import_swish(Builder& builder, Node& node) {
  const Symbol x = node.input(0);
  const float alpha = node.attributes.real("alpha", node.op == "QuickGelu" ? 1.702F : 1);
  return {builder.apply("Mul", {x, builder.apply("Sigmoid", {builder.apply("Mul", {x, scalar(alpha)})})})};
}

Symbols import_lp_normalization(Builder& builder, Node& node) {
  const Index p = node.attributes.integer("p", 2);
  require(p == 1 || p == 2, "p must be 1 or 2, not ", p);
  const Symbol x = node.input(0);
  const Symbol norm = builder.apply(text("ReduceL", p), {x, list_of({node.attributes.integer("axis", -1)})});
  // Where the norm is zero, so is the result.
  const Symbol divisor = builder.apply("Where", {builder.apply("Greater", {norm, scalar(0)}), norm, scalar(1)});
  return {builder.apply("Div", {x, builder.apply("CastLike", {divisor, x})})};
}

Symbol flat(Builder& builder, const Symbol& x) { return builder.apply("Reshape", {x, list_of({-1})}); }

// A tensor of the shape of `x` whose elements count up from `first`.
Symbol numbered_like(Builder& builder, const Symbol& x, const Symbol& first) {
  const Symbol end = builder.apply("Add", {first, builder.apply("Size", {x})});
  const Symbol numbers = builder.apply("Range", {first, end, builder.cast(scalar(1), DataType::int64)});
  return builder.apply("Reshape", {numbers, builder.apply("Shape", {x})});
}

// These have no shader. With constant indices, folding them over the elements' numbers tells where each comes from.
Symbols import_indexed_gather(Builder& builder, Node& node) {
  const Symbol x = node.input(0);
  if (x.constant) return import_plain(builder, node);
  node.set_input(0, numbered_like(builder, x, builder.cast(scalar(0), DataType::int64)));
  return {builder.apply("Gather", {flat(builder, x), import_plain(builder, node).front()})};
}

Symbols import_scatter(Builder& builder, Node& node) {
  const Symbol x = node.input(0);
  const Symbol updates = node.input(2);
  if (x.constant && updates.constant) return import_plain(builder, node);
  node.set_input(0, numbered_like(builder, x, builder.cast(scalar(0), DataType::int64)));
  node.set_input(2, numbered_like(builder, updates, builder.apply("Size", {x})));
  const Symbol both = builder.apply(Layer("Concat").set("axis", 0), {flat(builder, x), flat(builder, updates)});
  return {builder.apply("Gather", {both, import_plain(builder, node).front()})};
}

}  // namespace

void add_compositions(Rules& rules) {
  rules["Constant"] = import_constant;
  rules["GatherElements"] = rules["GatherND"] = import_indexed_gather;
  rules["If"] = import_if;
  rules["LpNormalization"] = import_lp_normalization;
  rules["ScatterND"] = import_scatter;
  rules["Swish"] = rules["com.microsoft.QuickGelu"] = import_swish;
}

}  // namespace texelnet::onnx
