#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"

namespace texelnet::backends {

// Some of a graph's nodes, as a graph of their own.
struct Subgraph {
  // Its outputs are the values that other nodes read, or that `whole` gives out. `readers` are its reader_counts().
  static Subgraph of(const graph::Graph& whole, const std::vector<int>& readers, const std::vector<int>& nodes);

  // The graph as it is, with the same inputs and outputs.
  static Subgraph all_of(const graph::Graph& whole);

  graph::Graph graph;
  std::vector<int> whole_ids;  // Of its values.
};

// Layers that one backend runs in one go.
struct Partition {
  std::shared_ptr<Backend> backend;
  Subgraph part;
  std::vector<std::string> reasons;  // For each layer, why this backend runs it.
  std::unique_ptr<Compiled> compiled = {};
};

// Gives each layer to the first backend that supports it, and groups them into few partitions, in an order in which
// they can run. Throws one error that lists every layer that none supports.
std::vector<Partition> partition(const graph::Graph& graph, const std::vector<std::shared_ptr<Backend>>& backends,
                                 const Settings& settings);

}  // namespace texelnet::backends
