// Attention with a cache, and ONNX Runtime's MultiHeadAttention and RotaryEmbedding. A cache is appended to by a Concat
// of its own, which the engine can do in place.

#include "layers/attention.hpp"

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "formats/onnx/rules.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::onnx {
namespace {

using layers::AttentionInput;
using layers::Composer;
using layers::Part;
using layers::Parts;

Parts compose_key_heads(Composer& composer) { return {by_heads(composer, composer.input(0), "kv_num_heads")}; }

// Appends the keys and values among `inputs` to the past ones there.
void join_past(Builder& builder, Symbols& inputs) {
  if (!inputs[AttentionInput::past_keys] || !inputs[AttentionInput::past_values]) return;
  inputs[AttentionInput::first_position] = builder.size_of(inputs[AttentionInput::past_keys], 2);
  for (const int i : {0, 1}) {
    Symbol& own = inputs[AttentionInput::keys + i];
    own = builder.apply(Concat(2), {std::exchange(inputs[AttentionInput::past_keys + i], {}), own});
  }
}

// Its keys and values, and not the layer's copies of them, are the next past ones.
Symbols attend(Builder& builder, Layer layer, const Symbols& inputs, int outputs) {
  Symbols results = builder.apply_all(layer.outputs(outputs < 4 ? 1 : 4), inputs);
  results.resize(4);
  results[1] = inputs[AttentionInput::keys];
  results[2] = inputs[AttentionInput::values];
  return results;
}

Symbols import_attention(Builder& builder, Node& node) {
  require(node.inputs.size() <= AttentionInput::sinks, "it has too many inputs");
  if (!node.input(AttentionInput::past_keys) || node.input(AttentionInput::key_counts))
    return import_plain(builder, node);
  node.inputs.resize(AttentionInput::count);
  for (const int i : {AttentionInput::keys, AttentionInput::values})
    node.inputs[i] = builder.apply(composite(node.op, compose_key_heads, node.attributes), {node.inputs[i]});
  join_past(builder, node.inputs);
  return attend(builder, node.as("Attention"), node.inputs, node.wanted_count);
}

// The queries, keys and values, by heads and with their biases. They may come packed in one input or two.
Parts compose_heads_with_bias(Composer& composer) {
  Parts given{composer.input(0), composer.input(1), composer.input(2)};
  const int first_packed = given[0]->rank() == 5 ? 0 : 1;
  if (const Part packed = composer.needed(first_packed); packed->rank() == 5) {
    for (int i = first_packed; i < 3; ++i) {
      const Part own = composer.slice(packed, 3, i - first_packed, i - first_packed + 1);
      given[i] = composer.reshape(own, {packed->size(0), packed->size(1), packed->size(2) * packed->size(4)});
    }
  }
  Size start = 0;
  for (Part& x : given) {
    require(x != nullptr, "its values are missing");
    if (composer.call.has(3) && x->rank() == 3) {
      x = composer.apply("Add", {x, composer.slice(composer.input(3), 0, start, start + x->size(2))});
      start += x->size(2);
    }
    x = by_heads(composer, x, "num_heads");
  }
  return given;
}

// What a key padding mask adds to the scores. It has lengths, or else 0 for each key that is left out.
Parts compose_padding_bias(Composer& composer) {
  const Part keys = composer.input(0);
  const Size batch = keys->size(0);
  Part mask = composer.needed(1);
  Part bound = composer.scalar(0);
  if (mask->rank() == 1) {
    mask = composer.reshape(composer.slice(mask, 0, 0, batch), {batch, 1});
    bound = composer.counting(keys->size(2), 3, 4);
  }
  require(mask->rank() == 2 || mask->rank() == 3, "its key padding mask cannot have shape ", mask->shape());
  mask = composer.reshape(mask, {batch, 1, any_size, mask->shape().back()});
  const Part left_out = composer.scalar(composer.call.attributes.real("mask_filter_value", -10000));
  return {composer.apply("Where", {composer.apply("Greater", {mask, bound}), composer.scalar(0), left_out})};
}

Symbols import_multi_head_attention(Builder& builder, Node& node) {
  enum { queries, keys, values, bias, padding_mask, score_bias, past_keys, past_values, past_length, beams };
  require_support(
      !node.input(past_length) && !node.input(beams),
      "a shared buffer and beam search are not supported: export the model without past_present_share_buffer");
  const graph::Attributes& attributes = node.attributes;
  Symbols inputs = builder.apply_all(composite(node.op, compose_heads_with_bias, attributes, 3),
                                     {node.input(queries), node.input(keys), node.input(values), node.input(bias)});
  inputs.insert(inputs.end(), {node.input(score_bias), node.input(past_keys), node.input(past_values), {}, {}, {}});
  join_past(builder, inputs);
  if (node.input(padding_mask)) {
    Symbol& mask = inputs[AttentionInput::mask];
    const Symbol padding =
        builder.apply(composite(node.op, compose_padding_bias, attributes), {inputs[keys], node.input(padding_mask)});
    mask = mask ? builder.apply("Add", {mask, padding}) : padding;
  }

  Layer layer("Attention");
  layer.set("is_causal", attributes.integer("unidirectional", 0)).set("qk_matmul_output_mode", 2);
  if (attributes.real("scale", 0) != 0) layer.set("scale", attributes.real("scale", 0));
  Symbols results = attend(builder, layer, inputs, node.wanted_count);
  results[0] = with_joined_heads(builder, results[0]);
  return results;
}

// Its one position may be that of the first token, and its heads may follow from its tables.
Parts compose_rotation(Composer& composer) {
  const graph::Attributes& attributes = composer.call.attributes;
  const Part x = composer.input(0);
  const Part cosines = composer.needed(2);
  require((x->rank() == 3 || x->rank() == 4) && cosines->rank() == 2, "it cannot rotate ", x->shape(), " by tables of ",
          cosines->shape());
  Part positions = composer.needed(1);
  if (positions->rank() < 2) {
    const Part steps = composer.apply("CastLike", {composer.counting(x->size(x->rank() - 2), 1, 2), positions});
    positions = composer.apply("Add", {steps, positions});
  }
  const Index heads = attributes.integer("num_heads", 0);
  Layer layer("RotaryEmbedding");
  layer.set("interleaved", attributes.integer("interleaved", 0)).set("rotary_embedding_dim", any_size);
  layer.set("num_heads",
            heads > 0 ? heads : x->shape().back().fixed() / std::max<Index>(2 * cosines->size(1).fixed(), 1));
  return {composer.apply(layer, {x, cosines, composer.needed(3), positions})};
}

}  // namespace

Symbol with_joined_heads(Builder& builder, const Symbol& heads) {
  return builder.apply("Reshape", {builder.apply(Transpose({0, 2, 1, 3}), {heads}), list_of({0, 0, -1})});
}

void add_attention(Rules& rules) {
  rules["Attention"] = import_attention;
  rules["com.microsoft.MultiHeadAttention"] = import_multi_head_attention;
  rules["com.microsoft.RotaryEmbedding"] = [](Builder& builder, Node& node) {
    return Symbols{builder.apply(composite(node.op, compose_rotation, node.attributes), node.inputs)};
  };
}

}  // namespace texelnet::onnx
