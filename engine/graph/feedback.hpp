#pragma once

#include "graph/graph.hpp"

namespace texelnet::graph {

// Notes that the graph's output at this position feeds one of its inputs, and whether it only appends to it.
void feed(const Graph& graph, int output, Port& input);

// The value that `value` is, once Identity layers are seen through. `makers` are the graph's.
int without_identities(const Graph& graph, const std::vector<int>& makers, int value);

// Throws unless the output of this name, shape and type can be copied to the input.
void require_feedable(const std::string& name, const Shape& shape, DataType type, const Graph& graph,
                      const Port& input);

}  // namespace texelnet::graph
