#pragma once

#include "graph/graph.hpp"

namespace texelnet::layers {

// A rewrite for a graph whose attention appends to a cache. Such a decoder has one plan for a prompt and one for a
// token, and a convolution's weights would be laid out anew for each. So its products and its embeddings use
// MatrixTables instead. Products of one input become one, and for one token they take in the RMS norm before them.
graph::Graph with_decoder_products(graph::Graph graph);

}  // namespace texelnet::layers
