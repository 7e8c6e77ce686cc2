#include "layers/composite.hpp"
#include "layers/reduce.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// The normalised values, and what they were multiplied by.
Parts normalized_by_rms(Composer& composer, Part x, Part gains, const Sizes& axes) {
  const Part squares = composer.precise(composer.apply("Mul", {x, x}));
  const Part mean = composer.apply("ReduceMean", {squares, composer.list(axes)});
  const Part guarded = composer.apply("Add", {mean, composer.scalar(composer.call.attributes.real("epsilon", 1e-5F))});
  const Part inverse = composer.apply("Reciprocal", {composer.apply("Sqrt", {guarded})});
  return {composer.apply("Mul", {composer.apply("Mul", {x, inverse}), gains}), inverse};
}

Parts compose_rms_normalization(Composer& composer) {
  const Part x = composer.input(0);
  const Part gains = composer.input(1);
  require_broadcast(gains->shape(), x->shape());
  const std::vector<int> axes =
      axes_from(resolve_axis(composer.call.attributes.integer("axis", -1), x->rank()), x->rank());
  if (x->rank() != 3 || axes.size() > 1 || !is_one_row(gains->shape()))
    return normalized_by_rms(composer, x, gains, Sizes(axes.begin(), axes.end()));

  // Products come before and after it.
  const Part column = composer.reshape(gains, {1, element_count(gains->shape()), 1});
  const Parts both = normalized_by_rms(composer, composer.to_columns(x), column, {1});
  return {composer.from_columns(both[0], x->shape()), composer.reshape(both[1], reduced_shape(x->shape(), axes))};
}

}  // namespace

void add_rms_normalization(Registry& registry) {
  registry["RMSNormalization"] = std::make_shared<Composite>(
      Signature{.min_inputs = 2, .max_inputs = 2, .max_outputs = 2}, compose_rms_normalization, 1);
}

}  // namespace texelnet::layers
