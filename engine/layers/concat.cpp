#include "core/data_type.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

class ConcatOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.max_inputs = Signature::many}; }
  bool only_picks(const Call& /*call*/) const override { return true; }

  std::optional<Index> as_concat(const graph::Attributes& attributes) const override {
    return attributes.integer("axis", 0);
  }

  std::vector<Operand> infer(const Call& call) const override {
    const int first = first_part(call);
    const int axis = axis_of(call);
    Sizes shape = call.sizes(first);
    for (int i = first + 1; i < call.count(); ++i) {
      if (is_nothing(call, i)) continue;
      Sizes other = call.sizes(i);
      if (other.size() == shape.size()) other[axis] = shape[axis];
      require(other == shape, "it cannot join ", call.sizes(first), " and ", call.sizes(i), " along axis ", axis);
      shape[axis] += call.sizes(i)[axis];
    }
    return {{shape, call.type(first)}};
  }

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override {
    return moved_sizes(*this, call, outputs);
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    std::vector<const Term*> parts;
    for (int i = 0; i < lowering.call.count(); ++i) {
      if (!surely_equal(element_count(lowering.call.sizes(i)), 0)) parts.push_back(lowering.input(i));
    }
    return {lowering.terms.concat(parts, axis_of(lowering.call))};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    if (is_floating(call.type(first_part(call)))) return {Tensor(outputs[0].shape(), joined(call, &Call::floats))};
    return {Tensor::from_integers(outputs[0].shape(), joined(call, &Call::integers))};
  }

 private:
  // An empty vector joins anything, as in PyTorch. What a loop stacks starts as one. So does a cache that has no rows,
  // and whose other sizes are unknown and stand as 1.
  static bool is_nothing(const Call& call, int input) {
    const Sizes& shape = call.sizes(input);
    if (shape.size() < 2 || call.count() != 2 || input != 0) return surely_equal(shape, Sizes{0});
    return surely_equal(shape[shape.size() - 2], 0) && surely_equal(shape.back(), 1) &&
           resolve_axis(call.attributes.integer("axis"), rank_of(shape)) == rank_of(shape) - 2 &&
           call.rank(1) == rank_of(shape);
  }

  static int first_part(const Call& call) {
    int input = 0;
    while (input + 1 < call.count() && is_nothing(call, input)) ++input;
    return input;
  }

  static int axis_of(const Call& call) {
    return resolve_axis(call.attributes.integer("axis"), call.rank(first_part(call)));
  }

  template <class Elements>
  static Elements joined(const Call& call, Elements (Call::*elements_of)(int) const) {
    std::vector<Elements> parts(call.count());
    for (int i = 0; i < call.count(); ++i) parts[i] = (call.*elements_of)(i);
    const Index rows = element_count(call.shape(first_part(call)), 0, axis_of(call));
    std::size_t count = 0;
    for (const Elements& part : parts) count += part.size();
    Elements result;
    result.reserve(count);
    for (Index row = 0; row < rows; ++row) {
      for (const Elements& part : parts) {
        const Index length = std::ssize(part) / rows;
        result.insert(result.end(), part.begin() + row * length, part.begin() + (row + 1) * length);
      }
    }
    return result;
  }
};

}  // namespace

void add_concat(Registry& registry) { registry["Concat"] = std::make_shared<ConcatOperator>(); }

}  // namespace texelnet::layers
