#pragma once

#include <memory>
#include <set>
#include <vector>

#include "execution/build.hpp"

namespace texelnet::execution {

// A graph that starts where sizes become known: a network, what follows one of its stops, or the body of a loop. It
// keeps a few builds, and makes another when none suits a frame.
class Stage {
 public:
  // Throws for layers that cannot run at any size. `workshop` must outlive it. Only an engine's first stage
  // `may_spend_weights`, and not a trial's.
  Stage(graph::Graph graph, Workshop& workshop, bool may_spend_weights = false);

  const graph::Graph& graph() const { return graph_; }

  // A build for these inputs, bound to their sizes. Its shaders may still be compiling.
  const std::shared_ptr<Build>& build_for(std::span<const Given> inputs);

 private:
  std::shared_ptr<SizeHistory> history_of_this_kind() const;
  std::shared_ptr<Build> make_build(std::span<const Given> inputs);
  void add_later_stages(Build& build);
  SpentWeights weights_spent_by(const Build& build) const;

  graph::Graph graph_;
  Workshop& workshop_;
  bool may_spend_weights_;
  FrameSizes sizes_;                            // The latest frame's.
  std::vector<std::shared_ptr<Build>> builds_;  // The latest used comes first.
  std::set<std::vector<bool>> tuned_patterns_;
};

}  // namespace texelnet::execution
