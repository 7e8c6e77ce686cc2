#include "layers/composite.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

Parts compose_one_hot(Composer& composer) {
  const Call& call = composer.call;
  require(call.is_single(1) && call.numbers(1)[0] > 0, "its depth must be one positive number");
  require(call.shape(2) == Shape{2}, "it needs two values, not a tensor of shape ", call.shape(2));
  const Size depth = call.numbers(1)[0];
  const int axis = resolve_axis(call.attributes.integer("axis", -1), call.rank() + 1);
  Sizes with_axis = call.sizes();
  with_axis.insert(with_axis.begin() + axis, 1);
  const Part whole = composer.apply("CastLike", {composer.input(0), composer.list({0})});
  const Part indices = composer.reshape(whole, with_axis);
  const Part positions = composer.counting(depth, axis, rank_of(with_axis));
  const Part from_end = composer.apply("Sub", {positions, composer.real(depth)});
  const Part is_hot = composer.apply(
      "Or", {composer.apply("Equal", {indices, positions}), composer.apply("Equal", {indices, from_end})});
  const Part values = composer.input(2);
  return {composer.apply("Where", {is_hot, composer.slice(values, 0, 1, 2), composer.slice(values, 0, 0, 1)})};
}

class OneHotOperator : public Composite {
 public:
  OneHotOperator()
      : Composite(
            {.min_inputs = 3, .max_inputs = 3, .constant_inputs = {1}, .takes_real_sizes = true, .index_inputs = {0}},
            compose_one_hot, 2) {}

  bool only_picks(const Call& /*call*/) const override { return true; }
};

}  // namespace

void add_one_hot(Registry& registry) { registry["OneHot"] = std::make_shared<OneHotOperator>(); }

}  // namespace texelnet::layers
