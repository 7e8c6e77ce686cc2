#pragma once

#include "layers/lowering.hpp"

namespace texelnet::layers {

enum class Order { ascending, descending };

// Sorts each line of `values`, whose shape is {lines, 1, length}, and keeps its first `count` elements. The result has
// shape {lines, 2, count}: channel 0 holds the values, and channel 1 their positions. Equal values keep their order,
// and NaN counts as the largest.
const Term* sort_lines(ir::Terms& terms, const Term* values, const Size& count, Order order);

// The turns of a binary search among so many.
ir::Turns halvings_of(Index count);

}  // namespace texelnet::layers
