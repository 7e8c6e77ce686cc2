#pragma once

#include "core/settings.hpp"
#include "graph/graph.hpp"

namespace texelnet::graph {

// Adds a state that starts as `initial` and, until its `next` is set, stays so. It gives the state's position.
std::size_t add_own_state(Graph& graph, std::string name, const Tensor& initial);

// The value that has the number of the frame, counted from the last reset.
int frame_counter(Graph& graph);

// The graph with a hidden input and a hidden output for each of its own states. `settings` get to connect them.
Graph with_own_states(Graph graph, Settings& settings);

}  // namespace texelnet::graph
