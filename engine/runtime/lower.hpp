#pragma once

#include <vector>

#include "glsl/terms.hpp"
#include "graph/graph.hpp"

namespace texelnet::runtime {

// A graph as terms. Term::node counts in `graph`.
struct Lowered {
  // `resolved` has every size known.
  explicit Lowered(const graph::Graph& resolved);
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  graph::Graph graph;  // With scales and biases folded.
  glsl::Terms terms;
  std::vector<glsl::Term*> values;  // For each of the graph's values that has one.
  std::vector<glsl::Term*> inputs;
  std::vector<glsl::Term*> outputs;  // Null for an output that is a constant.
};

}  // namespace texelnet::runtime
