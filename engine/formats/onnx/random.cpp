#include "formats/importing/random.hpp"

#include "core/half.hpp"
#include "formats/onnx/rules.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet::onnx {
namespace {

Symbols import_random(Builder& builder, Node& node) {
  const graph::Attributes& attributes = node.attributes;
  const auto bits = same_bits<std::uint32_t>(attributes.real("seed", 0));
  Chance chance(builder, attributes.has("seed") ? std::optional<Index>(bits ^ bits >> 15) : std::nullopt);
  const Symbol& like = node.input(0);
  const Symbol shape = like ? builder.apply("Shape", {like}) : list_of(attributes.integers("shape"));
  const auto scaled = [&](const Symbol& x, float factor, float offset) {
    return builder.apply("Add", {builder.apply("Mul", {x, scalar(factor)}), scalar(offset)});
  };

  Symbol result;
  if (node.op == "Multinomial") {
    result = chance.classes(like, list_of({attributes.integer("sample_size", 1)}));
    return {builder.cast(result, element_type(attributes.integer("dtype", static_cast<Index>(DataType::int32))))};
  }
  if (node.op == "Bernoulli") {
    result = builder.apply("Less", {chance.fractions(shape), like});
  } else if (node.op == "RandomNormal" || node.op == "RandomNormalLike") {
    result = scaled(chance.normal(shape), attributes.real("scale", 1), attributes.real("mean", 0));
  } else {
    const float low = attributes.real("low", 0);
    result = scaled(chance.fractions(shape), attributes.real("high", 1) - low, low);
  }
  if (attributes.has("dtype")) return {builder.cast(result, element_type(attributes.integer("dtype")))};
  return {like ? builder.apply("CastLike", {result, like}) : result};
}

}  // namespace

void add_random(Rules& rules) {
  for (const char* op :
       {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"})
    rules[op] = import_random;
}

}  // namespace texelnet::onnx
