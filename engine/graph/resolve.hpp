#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace texelnet::graph {

// What follows from the sizes of a graph's inputs: shapes, folded constants, shape arithmetic, and branches that are
// decided. A value is settled if its shape is known. The others wait for something that only a frame can tell.
struct Resolution {
  enum class Selections { wait, take_everything };

  // The inputs' operands are set in `given`. One that still has any_size is left unsettled, with all that follows it.
  // A selection that takes everything gives the upper bounds of what comes after it.
  explicit Resolution(Graph given, Selections selections = Selections::wait);

  // Throws one error that lists every layer that cannot run.
  void require_no_problems() const;

  // The inputs that a node needs on the host, and that are not known yet.
  std::vector<int> demands_of(const Node& node) const;

  // Its values keep their numbers. No node reads a layer that changes nothing, or a branch that is decided.
  Graph graph;
  std::vector<bool> is_settled;
  // The numbers of the nodes that the unsettled values wait for: selections, loops, and those that have demands.
  std::vector<int> waiting;
  std::vector<std::string> problems;
  ErrorCode code = ErrorCode::invalid_argument;
};

// Whether any input has any_size.
bool leaves_sizes_open(const Graph& graph);

// Fixes all the open sizes of a resolved graph, so that its plan holds only for these.
void pin_sizes(Graph& graph);

// The resolved graph at these fixed shapes, without the nodes that no output needs. Throws if it has problems.
Graph resolve(const Graph& graph, const std::map<std::string, Shape>& shapes);

// The layers that cannot run, grouped by operator, as far as can be told from the sizes that the graph already has.
std::vector<std::string> find_problems(const Graph& graph);

}  // namespace texelnet::graph
