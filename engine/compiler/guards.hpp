#pragma once

#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "ir/terms.hpp"
#include "plan/plan.hpp"

namespace texelnet::compiler {

// Where the terms' checks are made. The host makes those of an input's own values, before the frame. The GPU makes the
// others, and each of those ends in one number, its verdict.
struct Guards {
  // Places the checks that have been added to `terms` since the last call.
  void place_new_checks(ir::Terms& terms, const graph::Graph& graph, const std::vector<const ir::Term*>& inputs);

  // After the last of those.
  void join_verdicts(ir::Terms& terms);

  std::vector<std::vector<plan::InputCheck>> of_inputs;
  const ir::Term* verdicts = nullptr;   // A vector of zeros if all is well. Null if the GPU has nothing to check.
  std::vector<plan::Failure> failures;  // What each of its elements means otherwise.

 private:
  std::vector<const ir::Term*> each_verdict_;
  std::size_t placed_ = 0;
};

}  // namespace texelnet::compiler
