// Attention. Its scores have the shape {batch * heads, queries, keys} that matrix products give, so they never move.

#include "layers/attention.hpp"

#include <cmath>
#include <limits>

#include "core/data_type.hpp"
#include "layers/registry.hpp"
#include "layers/token_attention.hpp"

namespace texelnet::layers {
namespace {

constexpr float masked_out = -std::numeric_limits<float>::infinity();

Part after_past(Composer& composer, int input, int past_input) {
  const Part x = by_heads(composer, composer.input(input), "kv_num_heads");
  const Part past = composer.input(past_input);
  return past == nullptr || surely_equal(element_count(past->shape()), 0) ? x : composer.concat({past, x}, 2);
}

// A matrix for each head of the queries, from a tensor that may have one for each group of heads.
Part for_each_head(Composer& composer, Part x, const Size& heads) {
  const Size matrices = x->size(0) * x->size(1);
  const Size sharing = heads / x->size(1);
  if (sharing > 1) {
    x = composer.reshape(x, {matrices, 1, x->size(2), x->size(3)});
    x = composer.expand(x, {matrices, sharing, x->size(2), x->size(3)});
  }
  return composer.reshape(x, {matrices * sharing, x->size(2), x->size(3)});
}

// From a tensor that broadcasts to `scores`, which has four axes, one that broadcasts to their three.
Part lined_up_with_scores(Composer& composer, Part x, const Sizes& scores) {
  require_broadcast(x->shape(), scores);
  const Sizes shape = with_rank(x->shape(), 4);
  if (surely_equal(shape[0] * shape[1], 1)) return composer.reshape(x, {1, shape[2], shape[3]});
  return composer.reshape(composer.expand(x, {scores[0], scores[1], shape[2], shape[3]}),
                          {scores[0] * scores[1], shape[2], shape[3]});
}

// What the mask adds to the scores.
Part bias_of_mask(Composer& composer, const Sizes& scores) {
  Part mask = composer.input(AttentionInput::mask);
  if (mask->operand.type == DataType::boolean) {
    mask = composer.apply("Where", {mask, composer.scalar(0), composer.scalar(masked_out)});
  } else if (!is_floating(mask->operand.type)) {
    mask = composer.apply("CastLike", {mask, composer.scalar(0)});
  }
  const Size length = with_rank(mask->shape(), 4).back();
  const bool may_repeat = mask->rank() == 0 || !composer.call.has(AttentionInput::key_counts);
  const bool repeats = may_repeat && (surely_equal(length, 1) || (length != scores[3] && length == 1));
  if (!repeats && length < scores[3]) {
    mask = composer.apply(
        "Pad", {mask, composer.list({0, scores[3] - length}), composer.scalar(masked_out), composer.list({-1})});
  }
  return lined_up_with_scores(composer, mask, scores);
}

struct ScoreBias {
  Part values = nullptr;
  bool can_mask_rows = false;
};

// The mask, the padding of the keys, and how far each query may look back and ahead.
ScoreBias bias_of_scores(Composer& composer, const Sizes& scores) {
  const Call& call = composer.call;
  const Index back = call.attributes.integer("left_window_size", -1);
  const Index ahead = call.attributes.flag("is_causal") ? 0 : call.attributes.integer("right_window_size", -1);
  ScoreBias bias{call.has(AttentionInput::mask) ? bias_of_mask(composer, scores) : nullptr,
                 call.has(AttentionInput::mask) || call.has(AttentionInput::key_counts) || back >= 0};
  const auto plus = [&](Part x, const Size& amount) {
    return composer.precise(composer.apply("Add", {x, composer.real(amount)}));
  };
  const auto keep_keys = [&](const char* comparison, Part bound) {
    const Part is_kept = composer.apply(comparison, {composer.counting(scores[3], 2, 3), bound});
    const Part kept = bias.values != nullptr ? bias.values : composer.scalar(0);
    bias.values = composer.apply("Where", {is_kept, kept, composer.scalar(masked_out)});
  };

  Part positions = composer.counting(scores[2], 1, 3);
  if (call.has(AttentionInput::key_counts)) {
    const Part counts = lined_up_with_scores(
        composer, composer.reshape(composer.input(AttentionInput::key_counts), {scores[0], 1, 1, 1}), scores);
    keep_keys("Less", counts);
    positions = composer.precise(composer.apply("Add", {plus(positions, -scores[2]), counts}));
  } else if (call.has(AttentionInput::past_keys)) {
    positions = plus(positions, call.sizes(AttentionInput::past_keys)[2]);
  } else if (call.has(AttentionInput::first_position)) {
    positions = composer.precise(composer.apply("Add", {positions, composer.input(AttentionInput::first_position)}));
  }
  const bool is_last_key = call.has(AttentionInput::key_counts) && surely_equal(scores[2], 1);
  if (ahead >= 0 && !is_last_key) keep_keys("LessOrEqual", plus(positions, ahead));
  if (back >= 0) keep_keys("GreaterOrEqual", plus(positions, -back));
  return bias;
}

// The scores after each step: scaled, capped, and with their bias.
Parts finished_scores(Composer& composer, Part products, const Size& head_size, Part bias) {
  const graph::Attributes& attributes = composer.call.attributes;
  const float scale = attributes.real("scale", 1 / std::sqrt(static_cast<float>(head_size.fixed())));
  const Part scaled = composer.apply("Mul", {products, composer.scalar(scale)});
  Part capped = scaled;
  if (const float cap = attributes.real("softcap", 0); cap > 0) {
    const Part squashed = composer.apply("Tanh", {composer.apply("Div", {scaled, composer.scalar(cap)})});
    capped = composer.apply("Mul", {squashed, composer.scalar(cap)});
  }
  return {scaled, capped, bias != nullptr ? composer.apply("Add", {capped, bias}) : capped};
}

// Both ways give {batch, heads, queries, size}, and then any scores that were asked for.
Parts attend_for_one_token(Composer& composer, Part queries, Part keys, Part values, const Sizes& shape) {
  const Sizes grouped{shape[0], keys->size(1), shape[1] / keys->size(1), shape[3]};
  Part bias = bias_of_scores(composer, shape).values;
  if (bias != nullptr && !surely_equal(bias->size(0), 1))
    bias = composer.reshape(composer.expand(bias, {shape[0] * shape[1], 1, shape[3]}), grouped);

  const Part rows = composer.reshape(queries, {grouped[0], grouped[1], grouped[2], queries->size(3)});
  const Part products =
      composer.part_of(token_scores(composer.terms(), composer.term_of(rows), composer.term_of(keys)));
  const Part scores = finished_scores(composer, products, queries->size(3), bias).back();
  const Part columns =
      composer.part_of(token_values(composer.terms(), composer.term_of(scores), composer.term_of(values)));
  const Part joined = composer.from_columns(columns, {shape[0], 1, columns->size(1)});
  return {composer.reshape(joined, {shape[0], shape[1], 1, values->size(3)})};
}

Part softmax_of_scores(Composer& composer, Part scores, const Sizes& shape) {
  if (!composer.call.has(AttentionInput::sinks)) return composer.apply("Softmax", {scores});
  const Part of_heads = composer.reshape(composer.input(AttentionInput::sinks), {1, any_size, 1, 1});
  const Part sinks =
      composer.reshape(composer.expand(of_heads, {shape[0], shape[1], shape[2], 1}), {scores->size(0), shape[2], 1});
  return composer.slice(composer.apply("Softmax", {composer.concat({scores, sinks}, 2)}), 2, 0, shape[3]);
}

Parts attend_by_products(Composer& composer, Part queries, Part keys, Part values, const Sizes& shape) {
  const Part columns = composer.transpose(for_each_head(composer, keys, shape[1]), {0, 2, 1});
  const Part products = composer.apply("MatMul", {for_each_head(composer, queries, shape[1]), columns});
  const ScoreBias bias = bias_of_scores(composer, shape);
  Parts scores = finished_scores(composer, products, queries->size(3), bias.values);
  Part weights = softmax_of_scores(composer, scores.back(), shape);
  if (bias.can_mask_rows) {
    // A row that is wholly masked gives zeros, where Softmax gives NaN.
    const Part largest = composer.apply("ReduceMax", {bias.values, composer.list({-1})});
    const Part is_open = composer.apply("Greater", {largest, composer.scalar(masked_out)});
    weights = composer.apply("Where", {is_open, weights, composer.scalar(0)});
  }
  scores.push_back(weights);

  const Part result = composer.apply("MatMul", {weights, for_each_head(composer, values, shape[1])});
  const Index mode = composer.call.attributes.integer("qk_matmul_output_mode", 0);
  require(mode >= 0 && mode <= 3, "qk_matmul_output_mode must be from 0 to 3, not ", mode);
  return {composer.reshape(result, {shape[0], shape[1], shape[2], values->size(3)}),
          composer.reshape(scores[mode], shape)};
}

Parts compose_attention(Composer& composer) {
  const Call& call = composer.call;
  require(call.has(AttentionInput::past_keys) == call.has(AttentionInput::past_values),
          "it needs both past keys and past values, or neither");
  require(!call.has(AttentionInput::past_keys) || call.rank(AttentionInput::past_keys) == 4,
          "its past keys need 4 axes");
  require(!call.has(AttentionInput::past_keys) || !call.has(AttentionInput::key_counts),
          "it cannot have both past keys and nonpad_kv_seqlen");
  const Part queries = by_heads(composer, composer.input(AttentionInput::queries), "q_num_heads");
  const Part keys = after_past(composer, AttentionInput::keys, AttentionInput::past_keys);
  const Part values = after_past(composer, AttentionInput::values, AttentionInput::past_values);
  const Size heads = queries->size(1).fixed();
  const Sizes shape{queries->size(0), heads, queries->size(2), keys->size(2)};
  require(keys->size(0) == shape[0] && values->size(0) == shape[0] && keys->size(1) == values->size(1) &&
              keys->size(1) > 0 && heads % keys->size(1) == 0,
          "keys of shape ", keys->shape(), " and values of shape ", values->shape(), " do not suit queries of shape ",
          queries->shape());

  require(keys->size(3) == queries->size(3) && keys->size(2) == values->size(2), "keys of shape ", keys->shape(),
          " do not suit queries of shape ", queries->shape(), " and values of shape ", values->shape());

  const bool is_one_token = composer.wants() == Composer::Wants::terms && surely_equal(shape[2], 1) &&
                            keys->size(3).fixed() % 4 == 0 && values->size(3).fixed() % 4 == 0 &&
                            call.output_count < 4 && !call.has(AttentionInput::sinks);
  Parts results = (is_one_token ? attend_for_one_token : attend_by_products)(composer, queries, keys, values, shape);
  if (call.rank() == 3) {
    results[0] =
        composer.reshape(composer.transpose(results[0], {0, 2, 1, 3}), {shape[0], shape[2], heads * values->size(3)});
  }
  results.insert(results.begin() + 1, {keys, values});
  return results;
}

}  // namespace

Part by_heads(Composer& composer, Part x, const char* heads_attribute) {
  if (x->rank() == 4) return x;
  require(x->rank() == 3, "its queries, keys and values need 3 or 4 axes, but one has shape ", x->shape());
  const Index heads = composer.call.attributes.integer(heads_attribute);
  require(heads > 0 && x->size(2) % heads == 0, "an input of shape ", x->shape(), " does not form ", heads, " heads");
  return composer.transpose(composer.reshape(x, {x->size(0), x->size(1), heads, x->size(2) / heads}), {0, 2, 1, 3});
}

void add_attention(Registry& registry) {
  registry["Attention"] = std::make_shared<Composite>(
      Signature{.min_inputs = 3, .max_inputs = AttentionInput::count, .max_outputs = 4}, compose_attention);
}

}  // namespace texelnet::layers
