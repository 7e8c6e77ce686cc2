#include "graph/rewrite.hpp"

namespace texelnet::graph {

Graph rewrite(Graph graph) {
  for (const auto rule : {merge_transposes, hoist_transposes, fold_affine, fuse_log_sum_exp, merge_siblings})
    graph = rule(std::move(graph));
  return graph;
}

}  // namespace texelnet::graph
