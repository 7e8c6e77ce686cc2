#include "layers/composite.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// The cosines or the sines of each token, so that they broadcast over the heads.
Part angles_of_tokens(Composer& composer, int input, Index pairs) {
  Part table = composer.input(input);
  if (composer.call.has(3)) table = composer.apply("Gather", {table, composer.input(3)});
  require(table->rank() == 3 && table->size(2) == pairs, "input ", input, " of shape ", composer.call.sizes(input),
          " does not give ", pairs, " values for each token");
  const Size batch = table->size(0);
  const Size tokens = table->size(1);
  return composer.reshape(table,
                          composer.call.rank() == 4 ? Sizes{batch, 1, tokens, pairs} : Sizes{batch, tokens, 1, pairs});
}

Parts compose_rotary_embedding(Composer& composer) {
  const Call& call = composer.call;
  Part x = composer.input(0);
  require(x->rank() == 3 || x->rank() == 4, "its input needs 3 or 4 axes, but has shape ", x->shape());
  if (x->rank() == 3) {
    const Index heads = call.attributes.integer("num_heads");
    require(heads > 0 && x->size(2) % heads == 0, "its input of shape ", x->shape(), " does not form ", heads,
            " heads");
    x = composer.reshape(x, {x->size(0), x->size(1), heads, x->size(2) / heads});
  }
  const Index size = x->size(3).fixed();
  const Index asked = call.attributes.integer("rotary_embedding_dim", 0);
  const Index rotated = asked == 0 ? size : asked;
  require(rotated > 0 && rotated <= size && rotated % 2 == 0, "it cannot rotate ", rotated, " of a head's ", size,
          " values in pairs");

  const Index pairs = rotated / 2;
  const bool interleaves = call.attributes.flag("interleaved");
  const Part first = interleaves ? composer.slice(x, 3, 0, rotated, 2) : composer.slice(x, 3, 0, pairs);
  const Part second = interleaves ? composer.slice(x, 3, 1, rotated, 2) : composer.slice(x, 3, pairs, rotated);
  const Part cosines = angles_of_tokens(composer, 1, pairs);
  const Part sines = angles_of_tokens(composer, 2, pairs);
  const auto times = [&](Part a, Part b) { return composer.apply("Mul", {a, b}); };
  Part result = composer.concat({composer.apply("Sub", {times(first, cosines), times(second, sines)}),
                                 composer.apply("Add", {times(first, sines), times(second, cosines)})},
                                3);
  if (interleaves) {
    const Sizes shape = result->shape();
    const Part halves = composer.reshape(result, {shape[0], shape[1], shape[2], 2, pairs});
    result = composer.reshape(composer.transpose(halves, {0, 1, 2, 4, 3}), shape);
  }
  if (rotated < size) result = composer.concat({result, composer.slice(x, 3, rotated, size)}, 3);
  return {composer.reshape(result, call.sizes())};
}

}  // namespace

void add_rotary_embedding(Registry& registry) {
  registry["RotaryEmbedding"] = std::make_shared<Composite>(
      Signature{.min_inputs = 3, .max_inputs = 4, .index_inputs = {3}}, compose_rotary_embedding);
}

}  // namespace texelnet::layers
