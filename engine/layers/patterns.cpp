// What masks and positions are made from. At fixed sizes these fold, and at open ones a shader counts.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/element_edits.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

class ConstantOfShapeOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.constant_inputs = {0}}; }
  bool only_picks(const Call& /*call*/) const override { return true; }

  std::vector<Operand> infer(const Call& call) const override {
    require(value_of(call).size() == 1, "its value must have one element");
    const Sizes shape = call.numbers(0);
    if (!shape.is_open()) folded_count(shape.fixed());  // It throws past the limit.
    return {{shape, value_of(call).type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    return {
        lowering.terms.expand(lowering.terms.constant(value_of(lowering.call).reshaped({})), lowering.output_shape())};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Shape shape = outputs[0].shape();
    return {edit_elements(value_of(call), shape,
                          [&](auto& values) { values.resize(element_count(shape), values.front()); })};
  }

 private:
  static Tensor value_of(const Call& call) {
    return call.attributes.has("value") ? call.attributes.tensor("value") : Tensor({}, {0});
  }
};

class RangeOperator : public GpuOperator {
 public:
  Signature signature() const override {
    return {.min_inputs = 3, .max_inputs = 3, .constant_inputs = {0, 1, 2}, .takes_real_sizes = true};
  }

  std::vector<Operand> infer(const Call& call) const override {
    for (int i = 0; i < 3; ++i) require(call.is_single(i), "input ", i, " must have one element");
    return {{{count_of(call)}, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    require_exact_positions(lowering.output_shape()[0]);
    const Term* steps = terms.positions(lowering.output_shape(), 0);
    const Term* offsets = terms.pointwise({"$a * $b", 1, ir::Role::product, bounds::product},
                                          {steps, terms.number(lowering.call.integers(2)[0])});
    return {terms.pointwise({"$a + $b", 1, ir::Role::sum, bounds::sum},
                            {offsets, terms.number(lowering.call.numbers(0)[0])})};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Index count = outputs[0].shape()[0];
    if (is_floating(call.type())) {
      const double start = call.floats(0)[0];
      const double delta = call.floats(2)[0];
      std::vector<float> values(count);
      for (Index i = 0; i < count; ++i) values[i] = static_cast<float>(start + static_cast<double>(i) * delta);
      return {Tensor({count}, std::move(values))};
    }
    // Unsigned, so that a range near the ends of int64 cannot overflow.
    const auto step = static_cast<std::uint64_t>(call.integers(2)[0]);
    auto next = static_cast<std::uint64_t>(call.integers(0)[0]);
    Integers values(count);
    for (Index& value : values) value = static_cast<Index>(std::exchange(next, next + step));
    return {Tensor::from_integers({count}, std::move(values))};
  }

 private:
  static Size count_of(const Call& call) {
    const bool real = is_floating(call.type());
    const auto number = [&](int i) { return real ? call.floats(i)[0] : static_cast<double>(call.integers(i)[0]); };
    const double delta = number(2);
    require(delta != 0, "its step is zero");
    if (!real && (!call.value(0) || !call.value(1)) && std::abs(delta) < max_elements) {
      const Size distance = call.numbers(1)[0] - call.numbers(0)[0];
      return max(ceil_div(delta > 0 ? distance : -distance, std::abs(call.integers(2)[0])), 0);
    }
    // Real ranges are counted in float32, as their exporters count them: 0 to 1 by 0.1 has ten elements.
    const double ratio = (number(1) - number(0)) / delta;
    const double steps = std::ceil(real ? static_cast<float>(ratio) : ratio);
    require_support(steps <= max_folded_elements, "it is past the limit of ", max_folded_elements, " elements");
    return static_cast<Index>(std::max(steps, 0.0));
  }
};

class TriangleOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.max_inputs = 2, .constant_inputs = {1}}; }
  bool only_picks(const Call& /*call*/) const override { return true; }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.rank() >= 2, "its input needs at least two axes");
    require(!call.has(1) || call.is_single(1), "its diagonal must have one element");
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const Call& call = lowering.call;
    const auto positions_along = [&](int axis) {
      Sizes along(call.rank(), 1);
      require_exact_positions(along[axis] = call.sizes()[axis]);
      return terms.positions(along, axis);
    };
    const char* test =
        call.attributes.flag("upper", true) ? "vec4(greaterThanEqual($a, $b))" : "vec4(lessThanEqual($a, $b))";
    const Term* above = terms.pointwise({"$a - $b", 1, ir::Role::difference, bounds::difference},
                                        {positions_along(call.rank() - 1), positions_along(call.rank() - 2)});
    const Term* is_kept =
        terms.pointwise(test, {above, terms.number(call.has(1) ? call.numbers(1)[0] : 0)}, 1, ir::Role::test);
    return {terms.pointwise({"tn_select(bvec4($a), $b, $c)", 2, ir::Role::choice, bounds::selected},
                            {is_kept, lowering.input(0), terms.scalar(0)})};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    const Index diagonal = call.has(1) ? call.integers(1)[0] : 0;
    const bool upper = call.attributes.flag("upper", true);
    const Index columns = call.shape().back();
    const Index rows = call.shape()[call.rank() - 2];
    return {edit_elements(call.value(), call.shape(), [&](auto& values) {
      for (Index i = 0; i < static_cast<Index>(values.size()); ++i) {
        const Index above = i % columns - i / columns % rows;
        if (upper ? above < diagonal : above > diagonal) values[i] = 0;
      }
    })};
  }
};

}  // namespace

void add_patterns(Registry& registry) {
  registry["ConstantOfShape"] = std::make_shared<ConstantOfShapeOperator>();
  registry["Range"] = std::make_shared<RangeOperator>();
  registry["Trilu"] = std::make_shared<TriangleOperator>();
}

}  // namespace texelnet::layers
