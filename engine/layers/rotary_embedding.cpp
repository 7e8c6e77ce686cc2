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
  Sizes shape = composer.call.rank() == 4 ? Sizes{batch, 1, tokens, pairs} : Sizes{batch, tokens, 1, pairs};
  shape.insert(shape.end() - (composer.call.attributes.flag("interleaved") ? 0 : 1), 1);
  return composer.reshape(table, shape);
}

// A rotary_embedding_dim of any_size, which ONNX does not have, leaves that to the tables.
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
  const Index of_tables = 2 * with_rank(call.sizes(1), 3).back().fixed();
  const Index rotated = asked == 0 ? size : asked == any_size ? of_tables : asked;
  require(rotated > 0 && rotated <= size && rotated % 2 == 0, "it cannot rotate ", rotated, " of a head's ", size,
          " values in pairs");

  // The two members of each pair get an axis of their own.
  const Index pairs = rotated / 2;
  const int axis = call.attributes.flag("interleaved") ? 4 : 3;
  const Part turning = composer.slice(x, 3, 0, rotated);
  Sizes shape{x->size(0), x->size(1), x->size(2), pairs};
  shape.insert(shape.begin() + axis, 2);
  const Part members = composer.reshape(turning, shape);
  const auto times = [&](Part a, Part b) { return composer.apply("Mul", {a, b}); };
  const Part signs = composer.constant(Tensor(axis == 4 ? Shape{2} : Shape{2, 1}, {-1, 1}));
  const Part partners = times(composer.slice(members, axis, 1, -3, -1), signs);
  const Part turned = composer.apply("Add", {times(members, angles_of_tokens(composer, 1, pairs)),
                                             times(partners, angles_of_tokens(composer, 2, pairs))});
  Part result = composer.reshape(turned, turning->shape());
  if (rotated < size) result = composer.concat({result, composer.slice(x, 3, rotated, size)}, 3);
  return {composer.reshape(result, call.sizes())};
}

}  // namespace

void add_rotary_embedding(Registry& registry) {
  registry["RotaryEmbedding"] = std::make_shared<Composite>(
      Signature{.min_inputs = 3, .max_inputs = 4, .index_inputs = {3}}, compose_rotary_embedding);
}

}  // namespace texelnet::layers
