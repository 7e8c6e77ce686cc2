#pragma once

#include <vector>

#include "compiler/guards.hpp"
#include "compiler/integers.hpp"
#include "compiler/turned_ports.hpp"
#include "graph/graph.hpp"
#include "ir/terms.hpp"

namespace texelnet::compiler {

// A graph as terms.
struct Lowered {
  // `given` is resolved.
  explicit Lowered(graph::Graph given);
  Lowered(const Lowered&) = delete;
  Lowered& operator=(const Lowered&) = delete;

  // The layer that made a term, and how messages name it.
  const graph::Node& node_of(const ir::Term& term) const;
  std::string label(const ir::Term& term) const { return node_of(term).label(); }

  // An output's integers are exact if they are no larger. It is infinite for an output that needs no such check.
  double exact_up_to(std::size_t output) const;

  // The outputs and the verdicts, which must outlast the frame.
  std::vector<const ir::Term*> read_back() const;

  graph::Graph graph;
  IntegerRules integers;
  TurnedPorts turned;
  ir::Terms terms;
  std::vector<const ir::Term*> values;  // For each of the graph's values that has one. A turned port's is turned.
  std::vector<const ir::Term*> inputs;
  std::vector<const ir::Term*> outputs;  // Null for an output that is a constant.
  Guards guards;
  std::vector<const ir::Term*> nan_losers;  // For each input: see terms_that_lose_nans().
};

}  // namespace texelnet::compiler
