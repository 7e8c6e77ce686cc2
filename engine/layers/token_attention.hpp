#pragma once

#include "layers/lowering.hpp"

// Attention for one token. It reads the keys and the values where they lie, as {batch, their heads, keys, size}, so a
// cache is never copied. The sizes of heads must be multiples of 4.
namespace texelnet::layers {

// The queries are {batch, heads of keys, queries that share each, size}. The scores have the keys in place of the size.
const Term* token_scores(ir::Terms& terms, const Term* queries, const Term* keys);

// The values, weighted by the softmax of such scores, as columns: {1, all heads' values, batch}.
const Term* token_values(ir::Terms& terms, const Term* scores, const Term* values);

}  // namespace texelnet::layers
