#pragma once

#include "graph/graph.hpp"

namespace texelnet::graph {

// Removes each batch norm, scale or bias that is the only reader of a convolution, and notes it in that node's
// `affine`. The weights are scaled as they are uploaded, so no second copy of them is ever held.
Graph fold_affine(Graph graph);

}  // namespace texelnet::graph
