#include "layers/remap.hpp"

#include "core/data_type.hpp"

namespace texelnet::layers {
namespace {

// A lookup's indices are input 1. This is their shape among the output's axes.
Sizes lookup_shape(const Call& call, const Remapping& remapping) {
  Sizes shape(remapping.shape.size(), 1);
  std::copy(call.sizes(1).begin(), call.sizes(1).end(), shape.begin() + remapping.map.lookup_axis);
  return shape;
}

template <class Element>
std::vector<Element> move_elements(std::span<const Element> input, const Call& call, const Remapping& remapping) {
  const bool looks_up = remapping.map.lookup_axis >= 0;
  const Integers lookups = looks_up ? call.integers(1) : Integers{0};
  const Shape from_shape = call.shape();
  const Shape shape = remapping.shape.fixed();
  std::vector<Element> result(element_count(shape), static_cast<Element>(remapping.map.fill));
  if (input.empty() && remapping.map.edge == ir::Edge::constant) return result;
  require(!input.empty() || result.empty(), "its input is empty");
  if (!remapping.crop_shape.empty()) {
    Remapping cropping{remapping.crop_shape, ir::IndexMap::identity(call.rank())};
    cropping.map.offsets = remapping.crop_start;
    const std::vector<Element> part = move_elements(input, call, cropping);
    const Operand cropped{remapping.crop_shape};
    return move_elements<Element>(part, {call.attributes, {&cropped}}, {remapping.shape, remapping.map});
  }
  Shape position(remapping.shape.size());
  for_each_broadcast(looks_up ? lookup_shape(call, remapping).fixed() : Shape{}, shape, [&](Index to, Index lookup) {
    const Index from = remapping.map.source(from_shape, position, lookups[lookup]);
    if (from >= 0) result[to] = input[from];
    advance(position, shape);
  });
  return result;
}

}  // namespace

std::vector<Operand> Remap::infer(const Call& call) const {
  std::vector<Operand> outputs;
  for (const Remapping& remapping : describe_(call)) outputs.push_back({remapping.shape, call.type()});
  return outputs;
}

std::vector<const Term*> Remap::lower(const Lowering& lowering) const {
  ir::Terms& terms = lowering.terms;
  std::vector<const Term*> outputs;
  for (const Remapping& remapping : describe_(lowering.call)) {
    const Term* lookup = nullptr;
    if (remapping.map.lookup_axis >= 0) {
      require_exact_positions(lowering.call.sizes()[remapping.map.lookup_axis]);
      // Constant indices were checked with the shapes.
      if (!lowering.call.value(1))
        terms.check_indices(lowering.input(1), lowering.call.sizes()[remapping.map.lookup_axis]);
      lookup = terms.expand(terms.reshape(lowering.input(1), lookup_shape(lowering.call, remapping)), remapping.shape);
      terms.with_rule(PrecisionRule::fp32, lookup);
    }
    const Term* source = lowering.input(0);
    if (!remapping.crop_shape.empty()) source = terms.crop(source, remapping.crop_start, remapping.crop_shape);
    const Term* moved = terms.remap(source, remapping.shape, remapping.map, lookup);
    outputs.push_back(terms.with_rule(PrecisionRule::as_first_operand, moved));
  }
  return outputs;
}

std::vector<Tensor> Remap::reference(const Call& call, const std::vector<Operand>& /*outputs*/) const {
  std::vector<Tensor> results;
  for (const Remapping& remapping : describe_(call)) {
    results.push_back(
        is_floating(call.type())
            ? Tensor(remapping.shape.fixed(),
                     move_elements(call.value().cast(DataType::float32).floats(), call, remapping))
            : Tensor::from_integers(remapping.shape.fixed(),
                                    move_elements(call.value().cast(DataType::int64).integers(), call, remapping)));
  }
  return results;
}

}  // namespace texelnet::layers
