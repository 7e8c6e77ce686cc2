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

// tf2onnx writes this for the backward half of a recurrent layer.
layers::Parts compose_reversed_sequences(layers::Composer& composer) {
  const layers::Part x = composer.needed(0);
  const Index time = composer.call.attributes.integer("time_axis", 0);
  require(x->rank() >= 2 && (time == 0 || time == 1) && composer.call.attributes.integer("batch_axis", 1) == 1 - time,
          "its first two axes must be the time and the batch");
  Sizes along_batch(x->rank(), 1);
  along_batch[1 - time] = x->size(static_cast<int>(1 - time));
  const layers::Part steps = composer.counting(x->size(static_cast<int>(time)), static_cast<int>(time), x->rank());
  const auto cast = [&](layers::Part part, DataType type) {
    return composer.apply(Layer("Cast").set("to", static_cast<Index>(type)), {part});
  };
  const layers::Part lengths = cast(composer.reshape(composer.needed(1), along_batch), DataType::float32);
  const layers::Part mirrored = composer.apply("Sub", {composer.apply("Sub", {lengths, steps}), composer.scalar(1)});
  const layers::Part from = composer.apply("Where", {composer.apply("Less", {steps, lengths}), mirrored, steps});
  const layers::Part indices = cast(composer.expand(from, x->shape()), DataType::int64);
  composer.keep_all_precise();
  return {composer.apply(Layer("GatherElements").set("axis", time), {x, indices})};
}

Symbols import_reverse_sequence(Builder& builder, Node& node) {
  return builder.apply_all(composite(node.op, compose_reversed_sequences, node.attributes), node.inputs);
}

}  // namespace

void add_compositions(Rules& rules) {
  rules["Constant"] = import_constant;
  rules["If"] = import_if;
  rules["LpNormalization"] = import_lp_normalization;
  rules["Range"] = import_range;
  rules["ReverseSequence"] = import_reverse_sequence;
  rules["Swish"] = rules["com.microsoft.QuickGelu"] = import_swish;
}

}  // namespace texelnet::onnx
