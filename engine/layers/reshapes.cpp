// Layers that keep the elements in their order.

#include <algorithm>

#include "layers/lowering.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

class ReshapeOperator : public GpuOperator {
 public:
  using ShapeOf = Sizes (*)(const Call&);

  ReshapeOperator(Signature signature, ShapeOf shape_of) : signature_(signature), shape_of_(shape_of) {}

  Signature signature() const override { return signature_; }
  bool only_picks(const Call& /*call*/) const override { return true; }

  // Only Dropout has a second output: its mask, which is all true.
  std::vector<Operand> infer(const Call& call) const override {
    return {{shape_of_(call), call.type()}, {call.sizes(), DataType::boolean}};
  }

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override {
    return moved_sizes(*this, call, outputs);
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    std::vector<const Term*> outputs{lowering.terms.reshape(lowering.input(0), lowering.output_shape())};
    if (lowering.outputs.size() > 1)
      outputs.push_back(lowering.terms.expand(lowering.terms.scalar(1), outputs[0]->shape));
    return outputs;
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::vector<Tensor> results{call.value().reshaped(outputs[0].shape())};
    if (outputs.size() > 1) results.push_back(Tensor::from_integers(call.shape(), Integers(call.value().size(), 1)));
    return results;
  }

 private:
  Signature signature_;
  ShapeOf shape_of_;
};

Sizes shape_of_dropout(const Call& call) {
  const auto is_zero = [&](int input) { return call.has(input) && call.floats(input) == std::vector{0.0F}; };
  require_support(!call.has(2) || is_zero(2) || is_zero(1), "training mode is not supported");
  return call.sizes();
}

Sizes shape_of_reshape(const Call& call) {
  const Sizes asked = call.numbers(1);
  Sizes shape = asked;
  for (int axis = 0; axis < std::min(rank_of(shape), call.rank()); ++axis) {
    if (shape[axis] == 0 && !call.attributes.flag("allowzero")) shape[axis] = call.sizes()[axis];
  }
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    *open = element_count(call.sizes()) / (element_count(shape) > 0 ? element_count(shape) : 1);
  }
  require(element_count(shape) == element_count(call.sizes()), "it cannot reshape ", call.sizes(), " to ", asked);
  return shape;
}

Sizes shape_of_flatten(const Call& call) {
  const Index given = call.attributes.integer("axis", 1);
  const int axis = given == call.rank() ? call.rank() : resolve_axis(given, call.rank());
  return {element_count(call.sizes(), 0, axis), element_count(call.sizes(), axis, call.rank())};
}

Sizes shape_of_squeeze(const Call& call) {
  const std::vector<int> axes = resolve_axes(call.integers(1), call.rank());
  Sizes shape;
  for (int axis = 0; axis < call.rank(); ++axis) {
    const Size size = call.sizes()[axis];
    const bool listed = std::count(axes.begin(), axes.end(), axis) != 0;
    require(!listed || size == 1, "axis ", axis, " of ", call.sizes(), " is not of size 1");
    if (axes.empty() ? size != 1 : !listed) shape.push_back(size);
  }
  return shape;
}

Sizes shape_of_unsqueeze(const Call& call) {
  const Integers listed = call.integers(1);
  std::vector<int> axes = resolve_axes(listed, call.rank() + rank_of(listed));
  std::sort(axes.begin(), axes.end());
  Sizes shape = call.sizes();
  for (int axis : axes) shape.insert(shape.begin() + axis, 1);
  return shape;
}

}  // namespace

void add_reshapes(Registry& registry) {
  const auto add = [&](const char* op, const Signature& signature, ReshapeOperator::ShapeOf shape_of) {
    registry[op] = std::make_shared<ReshapeOperator>(signature, shape_of);
  };
  add("Identity", {.is_identity = true}, [](const Call& call) { return call.sizes(); });
  add("Dropout", {1, 3, {1, 2}, 2}, shape_of_dropout);
  add("Reshape", {2, 2, {1}}, shape_of_reshape);
  add("Flatten", {}, shape_of_flatten);
  add("Squeeze", {1, 2, {1}}, shape_of_squeeze);
  add("Unsqueeze", {2, 2, {1}}, shape_of_unsqueeze);
}

}  // namespace texelnet::layers
