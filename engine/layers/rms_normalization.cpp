#include "layers/composite.hpp"
#include "layers/reduce.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

Parts compose_rms_normalization(Composer& composer) {
  const Call& call = composer.call;
  require_broadcast(call.sizes(1), call.sizes());
  const Part x = composer.input(0);
  const std::vector<int> axes = axes_from(resolve_axis(call.attributes.integer("axis", -1), x->rank()), x->rank());
  const Part squares = composer.precise(composer.apply("Mul", {x, x}));
  const Part mean = composer.apply("ReduceMean", {squares, composer.list({axes.begin(), axes.end()})});
  const Part guarded = composer.apply("Add", {mean, composer.scalar(call.attributes.real("epsilon", 1e-5F))});
  const Part inverse = composer.apply("Reciprocal", {composer.apply("Sqrt", {guarded})});
  return {composer.apply("Mul", {composer.apply("Mul", {x, inverse}), composer.input(1)})};
}

}  // namespace

void add_rms_normalization(Registry& registry) {
  registry["RMSNormalization"] =
      std::make_shared<Composite>(Signature{.min_inputs = 2, .max_inputs = 2}, compose_rms_normalization, 1);
}

}  // namespace texelnet::layers
