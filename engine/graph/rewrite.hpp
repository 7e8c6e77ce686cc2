#pragma once

#include "graph/graph.hpp"

namespace texelnet::graph {

// A resolved graph with some patterns of layers replaced by cheaper or more exact ones that mean the same.
// Each value keeps its number, and those that are still computed keep their meaning. New values come last.
Graph rewrite(Graph graph);

// The rules, each in a file of its own. To add one, declare it here and list it in rewrite().

// Makes an RMSNormalization, a RotaryEmbedding or an Attention of the layers that spell one out.
Graph recognise_transformers(Graph graph);

// A layer that repeats an earlier one is left out, as each of a transformer's blocks repeats its mask.
Graph merge_duplicates(Graph graph);

// Moves a Slice of whole rows up before the product that gives them, so that no other row is computed.
Graph hoist_slices(Graph graph);

// Makes one transpose of two in a row, or none if they cancel.
Graph merge_transposes(Graph graph);

// Moves a transpose up through the pointwise layers before it, where it then cancels every transpose that it meets.
// Converters leave such patterns around the activations of a channels-last model.
Graph hoist_transposes(Graph graph);

// Removes each batch norm, scale or bias that is the only reader of a convolution, and notes it in that node's
// `affine`. The weights are scaled as they are uploaded, so no second copy of them is ever held.
Graph fold_affine(Graph graph);

// Makes a ReduceLogSumExp of the three layers that spell it out. They would overflow, or lose a small result to a sum
// that is nearly 1.
Graph fuse_log_sum_exp(Graph graph);

// Convolutions or products of one input become one with all their outputs, and a Split. That saves passes, and sweeps
// over the input. They must have the same activation, which then comes before the Split. The compiler applies this
// one itself, after it has dealt with a decoder's products.
Graph merge_siblings(Graph graph);

}  // namespace texelnet::graph
