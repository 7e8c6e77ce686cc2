#include "graph/pattern.hpp"
#include "graph/rewrite.hpp"

namespace texelnet::graph {

Graph fuse_log_sum_exp(Graph graph) {
  const std::vector<int> makers = graph.makers();
  for (Node& node : graph.nodes) {
    const Pattern result(graph, makers, node.outputs[0]);
    const Pattern sum = result.as("Log")[0].as("ReduceSum");
    const Pattern exponent = sum[0].as("Exp")[0];
    if (!exponent || result.node() != &node) continue;
    std::vector<int> inputs = sum.node()->inputs;
    inputs[0] = exponent.id;
    replace(node, "ReduceLogSumExp", inputs, sum.node()->attributes);
  }
  graph.drop_unused_nodes();
  return graph;
}

}  // namespace texelnet::graph
