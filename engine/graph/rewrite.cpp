#include "graph/rewrite.hpp"

namespace texelnet::graph {

Graph rewrite(Graph graph) {
  for (const auto rule : {recognise_transformers, merge_duplicates, hoist_slices, merge_transposes, hoist_transposes,
                          fold_affine, fuse_log_sum_exp})
    graph = rule(std::move(graph));
  return graph;
}

}  // namespace texelnet::graph
