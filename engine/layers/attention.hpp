#pragma once

#include "layers/composite.hpp"

namespace texelnet::layers {

// The inputs of Attention. ONNX's has all but the last two.
struct AttentionInput {
  enum {
    queries,
    keys,
    values,
    mask,
    past_keys,
    past_values,
    key_counts,
    sinks,           // For each head, the score of one more key, whose value is zero.
    first_position,  // Of the queries among the keys, if neither past keys nor counts tell it.
    count
  };
};

// From {batch, tokens, heads * size} to {batch, heads, tokens, size}, with as many heads as this attribute says. What
// has four axes stays as it is.
Part by_heads(Composer& composer, Part x, const char* heads_attribute);

}  // namespace texelnet::layers
