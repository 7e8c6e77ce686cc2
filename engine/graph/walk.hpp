#pragma once

#include <functional>
#include <optional>

#include "graph/graph.hpp"

namespace texelnet::graph {

// Says which of its inputs a branch gives, once its condition has been visited. Nothing if that is not known.
using TakenInput = std::function<std::optional<int>(const Node& branch)>;

// Visits the nodes that the outputs need, each after those that it reads. Of a branch's two sides, it visits only the
// one that is taken, since the other need not make sense.
void walk_needed(const Graph& graph, const TakenInput& taken, const std::function<void(int node)>& visit);

}  // namespace texelnet::graph
