#pragma once

#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "player/ends.hpp"

namespace texelnet::execution {

// Puts a frame's sources and targets in the order of a graph's ports. It keeps its lists, so that a frame allocates
// nothing, and a result is valid until the next call.
class FrameOrder {
 public:
  // The graph must outlive it.
  explicit FrameOrder(const graph::Graph& graph) : graph_(graph) {}

  // One for each given input.
  std::span<const player::SourceData* const> arrange(std::span<const Source> sources);

  // One for each output.
  std::span<const player::TargetData* const> arrange(std::span<const Target> targets);

 private:
  void place_by_position(std::span<const Target> targets);

  const graph::Graph& graph_;
  std::vector<const player::SourceData*> sources_;
  std::vector<const player::TargetData*> targets_;
};

}  // namespace texelnet::execution
