#include "layers/lowering.hpp"

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "layers/bounds_rules.hpp"

namespace texelnet::layers {

const Term* wrapped(ir::Terms& terms, const Term* number, DataType type) {
  const ir::Bounds whole = bounds::truncated(number->bounds);
  const ir::Bounds within = range_of(type).holds(whole) ? whole : ir::Bounds::of(type);
  const auto apply = [&](const char* glsl) { return terms.with_bounds(within, terms.pointwise(glsl, {number}, 3)); };
  switch (type) {
    case DataType::uint8:
      return apply("vec4(ivec4($a) & 255)");
    case DataType::int8:
      return apply("vec4(ivec4($a) << 24 >> 24)");
    case DataType::uint16:
      return apply("vec4(ivec4($a) & 65535)");
    case DataType::int16:
      return apply("vec4(ivec4($a) << 16 >> 16)");
    case DataType::uint32:
      return apply("$a + 4294967296.0 * vec4(lessThan($a, vec4(0.0)))");
    case DataType::uint64:
      return apply("$a + 1.8446744e19 * vec4(lessThan($a, vec4(0.0)))");
    default:
      return number;  // The signed types wrap only far beyond what a float holds exactly.
  }
}

// The reference moves tags in place of the sizes. Any other number that it gives is a fill.
std::optional<std::vector<Sizes>> moved_sizes(const graph::Operator& mover, const Call& call,
                                              const std::vector<Operand>& outputs) {
  constexpr Index first_tag = (Index{1} << 60) + 1;  // No float is one.
  const Signature signature = mover.signature();
  Sizes sizes;
  std::vector<Operand> tagged(call.count());
  Call moving = call;
  for (int i = 0; i < call.count(); ++i) {
    if (!call.has(i)) continue;
    if (signature.constant_inputs.contains(i) || signature.index_inputs.contains(i)) {
      if (!call.value(i)) return std::nullopt;
      continue;
    }
    Integers tags;
    for (const Size size : call.numbers(i)) {
      tags.push_back(first_tag + std::ssize(sizes));
      sizes.push_back(size);
    }
    tagged[i] = graph::operand_of(Tensor::from_integers(call.shape(i), std::move(tags)));
    moving.inputs[i] = &tagged[i];
  }
  std::vector<Sizes> results;
  for (const Tensor& moved : mover.reference(moving, outputs)) {
    Sizes& result = results.emplace_back();
    for (const Index tag : integers_of(moved)) {
      result.push_back(tag >= first_tag && tag - first_tag < std::ssize(sizes) ? sizes[tag - first_tag] : tag);
    }
  }
  return results;
}

std::vector<double> doubles_of(const Tensor& tensor) {
  const Tensor widened = tensor.cast(is_floating(tensor.type()) ? DataType::float32 : DataType::int64);
  if (is_floating(tensor.type())) return {widened.floats().begin(), widened.floats().end()};
  return {widened.integers().begin(), widened.integers().end()};
}

Tensor tensor_like(const Operand& like, const std::vector<double>& values) {
  if (is_floating(like.type)) return {like.shape(), std::vector<float>(values.begin(), values.end())};
  constexpr double limit = 0x1p63 - 1024;
  std::vector<Index> integers;
  integers.reserve(values.size());
  for (double value : values) {
    integers.push_back(std::isnan(value) ? 0 : static_cast<Index>(std::clamp(value, -limit, limit)));
  }
  return Tensor::from_integers(like.shape(), std::move(integers));
}

}  // namespace texelnet::layers
