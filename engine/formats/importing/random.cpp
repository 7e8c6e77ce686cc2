#include "formats/importing/random.hpp"

#include <numbers>

#include "graph/own_states.hpp"
#include "layers/random.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::importing {

Chance::Chance(Builder& builder, std::optional<Index> seed)
    : builder_(builder),
      seed_(2 * seed.value_or(max_exact_integer + std::ssize(graph::Access::graph(builder.network()).values))) {}

Symbol Chance::fractions(const Symbol& shape) {
  Network& network = builder_.network();
  const Value frame = graph::Access::value(network, graph::frame_counter(graph::Access::edit(network)));
  return builder_.apply(PrivateLayer("Random", layers::random_fractions()).set("seed", seed_++),
                        {shape, Symbol{.value = frame}});
}

// By Box and Muller's transform.
Symbol Chance::normal(const Symbol& shape) {
  const Symbol square = builder_.apply("Mul", {builder_.apply("Log", {fractions(shape)}), scalar(-2)});
  const Symbol angle = builder_.apply("Mul", {fractions(shape), scalar(2 * std::numbers::pi_v<float>)});
  return builder_.apply("Mul",
                        {builder_.apply("Sqrt", {builder_.apply("Abs", {square})}), builder_.apply("Cos", {angle})});
}

// With Gumbel's noise added, the largest logit is such a draw.
Symbol Chance::classes(const Symbol& logits, const Symbol& count) {
  const Symbol rows = builder_.apply("Unsqueeze", {builder_.cast(logits, DataType::float32), list_of({1})});
  const Symbol repeats = builder_.apply(
      "Pad",
      {builder_.apply("Reshape", {builder_.cast(count, DataType::int64), list_of({1})}), list_of({1, 1}), scalar(1)});
  const Symbol shape = builder_.apply("Mul", {builder_.apply("Shape", {rows}), repeats});
  const Symbol noise = builder_.apply("Log", {builder_.apply("Abs", {builder_.apply("Log", {fractions(shape)})})});
  return builder_.apply(Layer("ArgMax").set("axis", 2).set("keepdims", 0), {builder_.apply("Sub", {rows, noise})});
}

}  // namespace texelnet::importing
