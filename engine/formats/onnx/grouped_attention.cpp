// ONNX Runtime's GroupQueryAttention. What is the same in all of a decoder's blocks has layers of its own, so that
// graph::merge_duplicates() leaves one of each.

#include "core/text.hpp"
#include "formats/onnx/rules.hpp"
#include "layers/attention.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::onnx {
namespace {

using layers::Composer;
using layers::Part;
using layers::Parts;

struct GroupedInput {
  enum {
    queries,
    keys,
    values,
    past_keys,
    past_values,
    last_positions,
    total_length,
    cosines,
    sines,
    positions,
    score_bias,
    sinks,
    key_scales,
    value_scales,
    query_gains,
    key_gains,
    query_counts
  };
};

// The queries, keys and values, by heads. They may all lie in the first input.
Parts compose_grouped_heads(Composer& composer) {
  const Index heads = composer.call.attributes.integer("num_heads");
  const Index key_heads = composer.call.attributes.integer("kv_num_heads");
  Parts given{composer.input(0), composer.input(1), composer.input(2)};
  if (given[1] == nullptr || given[2] == nullptr) {
    const Part all = given[0];
    require(heads > 0 && key_heads > 0 && all->rank() == 3 && all->size(2) % (heads + 2 * key_heads) == 0,
            "its input of shape ", all->shape(), " does not form ", heads, " heads of queries and ", key_heads,
            " of keys and values");
    const Size size = all->size(2) / (heads + 2 * key_heads);
    const Sizes edges{0, heads * size, (heads + key_heads) * size, all->size(2)};
    for (int i = 0; i < 3; ++i) {
      const Part own = composer.slice(composer.to_columns(all), 1, edges[i], edges[i + 1]);
      given[i] = composer.from_columns(own, {all->size(0), all->size(1), own->size(1)});
    }
  }
  for (int i = 0; i < 3; ++i) given[i] = by_heads(composer, given[i], i == 0 ? "num_heads" : "kv_num_heads");
  return given;
}

// From each item's last position, the number of new tokens, and perhaps how many of those are no padding. It gives how
// many keys each item had before, how many it has now, the former with all new tokens, and their positions.
Parts compose_token_positions(Composer& composer) {
  const Size tokens = composer.call.numbers(1).at(0);
  const auto by_item = [&](Part x) { return composer.reshape(x, {element_count(x->shape()), 1}); };
  const Part total = composer.apply("Add", {by_item(composer.input(0)), composer.scalar(1)});
  const Part added = composer.call.has(2) ? by_item(composer.input(2)) : composer.real(tokens);
  const Part before = composer.apply("Relu", {composer.apply("Sub", {total, added})});
  const Part positions = composer.apply("Add", {before, composer.counting(tokens, 1, 2)});
  const Part real_ones =
      composer.apply("Where", {composer.apply("Less", {positions, total}), positions, composer.scalar(1)});
  Parts results{before, total, composer.apply("Add", {before, composer.real(tokens)}),
                composer.apply(Cast(DataType::int64), {real_ones})};
  composer.keep_all_precise();
  return results;
}

Parts compose_full_length(Composer& composer) {
  composer.require_zero(composer.apply("Sub", {composer.input(0), composer.real(composer.call.numbers(1).at(0))}),
                        "a last position that is not the last of its total length, as with padding in a batch of one");
  return {composer.input(0)};
}

// The position of the first key that a cache of `length` holds, if it keeps only a window of `count` keys.
Part first_kept(Composer& composer, Part count, const Size& length) {
  const Index window = composer.call.attributes.integer("local_window_size", -1);
  if (!composer.call.attributes.flag("sliding_window_cache")) return composer.scalar(0);
  require(window > 0 && window <= length, "its window of ", window, " does not suit a cache of ", length);
  const Part dropped = composer.real(length - window + 1);
  const Part excess = composer.apply("Relu", {composer.apply("Sub", {count, composer.real(length)})});
  // Half a key keeps the quotient clear of whole numbers, since a GPU divides inexactly.
  const Part times = composer.apply("Div", {composer.apply("Sub", {excess, composer.scalar(0.5F)}), dropped});
  return composer.precise(composer.apply("Mul", {composer.apply("Ceil", {times}), dropped}));
}

// A cache in which each item's new rows go to a place of their own. It gives the next cache, the rows to attend to, and
// the position of the first of those.
Parts compose_placed_rows(Composer& composer) {
  const Part past = composer.input(0);
  const Part added = composer.input(1);
  require(past->rank() == 4, "its past keys and values need 4 axes");
  const Part joined = composer.concat({past, added}, 2);
  const auto by_item = [&](int input) { return composer.reshape(composer.input(input), {any_size, 1, 1, 1}); };
  const Part before = by_item(2);
  const auto apply = [&](const char* op, Part a, Part b) { return composer.precise(composer.apply(op, {a, b})); };
  const Part old_first = first_kept(composer, before, past->size(2));

  const auto rows_from = [&](Part first, const Size& length) {
    const Part position = apply("Add", composer.counting(length, 2, 4), first);
    const Part among_added = apply("Sub", position, before);
    const Part row = composer.apply("Where", {apply("Less", position, before), apply("Sub", position, old_first),
                                              apply("Add", among_added, composer.real(past->size(2)))});
    const Part within = composer.apply(Cast(DataType::int64), {apply("Min", row, composer.real(joined->size(2) - 1))});
    const Part indices = composer.expand(within, {joined->size(0), joined->size(1), length, joined->size(3)});
    const Part found = composer.apply(Layer("GatherElements").set("axis", 2), {joined, indices});
    return composer.apply("Where", {apply("Less", among_added, composer.real(added->size(2))), found,
                                    composer.apply("CastLike", {composer.scalar(0), found})});
  };
  if (composer.call.attributes.flag("sliding_window_cache")) {
    return {rows_from(first_kept(composer, by_item(3), past->size(2)), past->size(2)),
            rows_from(old_first, joined->size(2)), composer.reshape(old_first, {any_size, 1})};
  }
  const Part all = rows_from(old_first, max(past->size(2), composer.call.numbers(4).at(0)));
  return {all, all, old_first};
}

class GroupedAttention {
 public:
  GroupedAttention(Builder& builder, const Node& node) : builder_(builder), node_(node), attributes_(node.attributes) {
    require(input(GroupedInput::last_positions) && input(GroupedInput::total_length),
            "it needs seqlens_k and total_sequence_length");
    require_support(attributes_.integer("kv_cache_bit_width", 8) != 4, "a cache of 4 bits is not supported");
    require_support(!attributes_.flag("sliding_window_cache") || !input(GroupedInput::score_bias),
                    "an attention bias with a sliding window cache is not supported");
    heads_ =
        builder.apply_all(composite(node.op, compose_grouped_heads, attributes_, 3), {input(0), input(1), input(2)});
    tokens_ = builder.size_of(heads_[0], 2);
    const Symbol& counts = input(GroupedInput::query_counts);
    places_ =
        builder.apply_all(composite(node.op, compose_token_positions, {}, 4, {1}),
                          {as_real(input(GroupedInput::last_positions)), tokens_, counts ? as_real(counts) : counts});
  }

  Symbols results() {
    const bool is_causal = attributes_.flag("causal", true);
    Symbol counts = places_[is_causal ? with_padding : total];
    const Symbol appends = input(GroupedInput::past_keys) ? only_appends() : Symbol();
    Symbols inputs{prepared(0), prepared(1), heads_[2], input(GroupedInput::score_bias)};
    Symbols results{{}, inputs[1], inputs[2]};
    for (int i = 0; appends && i < 2; ++i) {
      const Symbol& past = input(GroupedInput::past_keys + i);
      const Symbol& scales = input(GroupedInput::key_scales + i);
      const Symbol added = scales ? in_steps(inputs[1 + i], scales) : inputs[1 + i];
      const Symbols placed =
          builder_.apply_all(composite(node_.op, compose_placed_rows, attributes_, 3, {4}),
                             {past, added, places_[before], places_[total], input(GroupedInput::total_length)});
      const Symbol joined = builder_.apply(Concat(2), {past, added});
      results[1 + i] = builder_.choose(appends, joined, placed[0]);
      inputs[1 + i] = builder_.choose(appends, joined, placed[1]);
      if (scales) inputs[1 + i] = builder_.apply("Mul", {as_real(inputs[1 + i]), scales});
      if (i == 0) continue;
      const Symbol checked = builder_.apply(composite(node_.op, compose_full_length, {}, 1, {1}),
                                            {counts, input(GroupedInput::total_length)});
      counts = builder_.choose(appends, checked, builder_.apply("Sub", {counts, as_real(placed[2])}));
    }
    const bool is_smooth = attributes_.integer("smooth_softmax", 0) == 1 && !input(GroupedInput::sinks);
    inputs.insert(inputs.end(), {{}, {}, counts, is_smooth ? scalar(0) : input(GroupedInput::sinks)});

    const Symbols attended = builder_.apply_all(layer(is_causal), inputs);
    results[0] = with_joined_heads(builder_, attended[0]);
    results.push_back(attended.back());
    return results;
  }

 private:
  enum Place { before, total, with_padding, of_tokens };

  const Symbol& input(int position) const { return node_.input(position); }
  Symbol as_real(const Symbol& x) { return builder_.cast(x, DataType::float32); }

  Layer layer(bool is_causal) const {
    Layer layer("Attention");
    layer.set("is_causal", is_causal ? 1 : 0).set("softcap", attributes_.real("softcap", 0));
    layer.set("left_window_size", std::max<Index>(attributes_.integer("local_window_size", -1) - 1, -1));
    if (attributes_.real("scale", 0) != 0) layer.set("scale", attributes_.real("scale", 0));
    return layer.set("qk_matmul_output_mode", attributes_.integer("qk_output", 0) == 2 ? 3 : 2)
        .outputs(node_.wanted_count < 4 ? 1 : 4);
  }

  // The queries or the keys, normalised and rotated.
  Symbol prepared(int which) {
    Symbol x = heads_[which];
    if (const Symbol& gains = input(GroupedInput::query_gains + which)) {
      const float epsilon = attributes_.real(which == 0 ? "q_norm_epsilon" : "k_norm_epsilon",
                                             attributes_.real("qk_norm_epsilon", 1e-6F));
      x = builder_.apply(Layer("RMSNormalization").set("epsilon", epsilon), {x, gains});
    }
    if (!attributes_.flag("do_rotary")) return x;
    const Symbol& positions = input(GroupedInput::positions) ? input(GroupedInput::positions) : places_[of_tokens];
    Layer rotation("RotaryEmbedding");
    rotation.set("interleaved", attributes_.integer("rotary_interleaved", 0)).set("rotary_embedding_dim", any_size);
    return builder_.apply(rotation, {x, builder_.apply("Gather", {input(GroupedInput::cosines), positions}),
                                     builder_.apply("Gather", {input(GroupedInput::sines), positions})});
  }

  Symbol in_steps(const Symbol& x, const Symbol& scales) {
    const Symbol steps = builder_.apply("Round", {builder_.apply("Div", {x, scales})});
    return builder_.cast(builder_.apply("Clip", {steps, scalar(-128), scalar(127)}), DataType::int8);
  }

  // The sizes alone tell whether the new rows go to the end of the cache, as they do for one growing text.
  Symbol only_appends() {
    if (input(GroupedInput::query_counts) || attributes_.flag("sliding_window_cache"))
      return {scalar(0).constant.cast(DataType::boolean)};
    const Symbol grown = builder_.apply("Add", {builder_.size_of(input(GroupedInput::past_keys), 2), tokens_});
    return builder_.apply(
        "And", {builder_.apply("Equal", {builder_.cast(input(GroupedInput::total_length), DataType::int64), grown}),
                builder_.apply("Equal", {builder_.size_of(heads_[0], 0), list_of({1})})});
  }

  Builder& builder_;
  const Node& node_;
  const graph::Attributes& attributes_;
  Symbols heads_;
  Symbol tokens_;
  Symbols places_;
};

}  // namespace

void add_grouped_attention(Rules& rules) {
  rules["com.microsoft.GroupQueryAttention"] = [](Builder& builder, Node& node) {
    return GroupedAttention(builder, node).results();
  };
}

}  // namespace texelnet::onnx
