#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace texelnet::graph {

// Where an input of a frame lies.
enum class Whereabouts {
  host,
  device,
  fleeting,  // It can be read only while the frame is being submitted, as a picture can.
};

// Layers that run on the host, by their references.
struct HostStep {
  Graph graph;               // It has value numbers of its own.
  std::vector<int> reads;    // What it needs on the host. The first of these are its inputs.
  std::vector<int> results;  // The values that its outputs are.
  bool is_tail = false;      // It is the network's light end, after a selection such as a detector's.
};

// A graph, cut where it needs something that only a frame can tell: a condition, a length, a selection or a loop's
// results. The parts run in the order of these members, and any may be empty. Values keep their numbers in all.
struct Division {
  // What the sizes alone give, and is needed on the host.
  struct Known {
    int value;
    Operand operand;
  };
  // A layer for which the frame waits until the device has caught up.
  struct Stop {
    std::string name;
    std::string op;
    const char* reason;
  };

  // The inputs' operands are set in `sized`. Throws one error that lists every layer that cannot run.
  Division(Graph sized, const std::vector<Whereabouts>& inputs);

  // Whether the tail gives the graph's output at this position.
  bool gives_from_tail(std::size_t output) const;

  std::vector<Known> known;
  Graph head;  // Resolved, for the device. It has no outputs if there is nothing to do there.
  HostStep host;
  std::optional<Node> loop;
  std::optional<Graph> rest;  // Not resolved. It has all the graph's outputs.

  std::vector<int> outputs;  // The values that the graph's outputs are, if there is no rest.
  // The shapes of those, where they are known beforehand. A tail's have the lengths of a frame that selects everything.
  std::vector<std::optional<Operand>> output_operands;
  std::vector<Stop> stops;
  std::vector<Size> counts;  // Of the elements of each open tensor in the head, to judge what a capacity costs.
};

// Whether two divisions of one graph leave the same rest.
bool is_same_rest(const Graph& a, const Graph& b);

}  // namespace texelnet::graph
