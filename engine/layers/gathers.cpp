// GatherElements and GatherND. Gather itself is among the slices.

#include "layers/addresses.hpp"
#include "layers/element_edits.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// `source` with its positions along one axis taken from `lookup`, which has the result's shape.
const Term* looked_up(ir::Terms& terms, const Term* source, int axis, const Term* lookup) {
  require_exact_positions(source->shape[axis]);
  ir::IndexMap map = ir::IndexMap::identity(rank_of(source->shape));
  map.digits.erase(map.digits.begin() + axis);
  map.lookup_axis = axis;
  map.looks_up_each_element = true;
  terms.with_rule(PrecisionRule::fp32, lookup);
  return terms.with_rule(PrecisionRule::as_first_operand, terms.remap(source, lookup->shape, map, lookup));
}

class IndexedGather : public GpuOperator {
 public:
  explicit IndexedGather(bool by_tuples) : by_tuples_(by_tuples) {}

  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2, .index_inputs = {1}}; }
  bool only_picks(const Call& /*call*/) const override { return true; }

  std::vector<Operand> infer(const Call& call) const override {
    const Addresses addresses = addresses_of(call);
    if (!call.value(0)) addresses.check_constant_indices();
    return {{addresses.shape, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const Call& call = lowering.call;
    if (!by_tuples_) {
      const int axis = resolve_axis(call.attributes.integer("axis", 0), call.rank());
      terms.check_indices(lowering.input(1), call.sizes()[axis]);
      return {looked_up(terms, lowering.input(0), axis, lowering.input(1))};
    }
    const Addresses addresses = addresses_of(call);
    const Term* rows = terms.reshape(lowering.input(0), {addresses.rows, addresses.row_length});
    const Term* numbers = terms.reshape(addresses.row_numbers(lowering), {addresses.count, 1});
    const Term* picked = looked_up(terms, rows, 0, terms.expand(numbers, {addresses.count, addresses.row_length}));
    return {terms.reshape(picked, addresses.shape)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    return {pick_elements(call.value(), outputs[0].shape(), addresses_of(call).offsets())};
  }

 private:
  Addresses addresses_of(const Call& call) const {
    return by_tuples_ ? Addresses::of_tuples(call) : Addresses::of_elements(call);
  }

  bool by_tuples_;
};

}  // namespace

void add_gathers(Registry& registry) {
  registry["GatherElements"] = std::make_shared<IndexedGather>(false);
  registry["GatherND"] = std::make_shared<IndexedGather>(true);
}

}  // namespace texelnet::layers
