#include "graph/walk.hpp"

namespace texelnet::graph {

// Depth first, on a stack of its own, since a graph may be deeper than the thread's.
void walk_needed(const Graph& graph, const TakenInput& taken, const std::function<void(int node)>& visit) {
  struct Step {
    int node;
    bool is_branch;
    std::size_t next_input = 0;
  };
  const std::vector<int> makers = graph.makers();
  std::vector<bool> is_entered(graph.nodes.size());
  std::vector<Step> path;
  const auto enter = [&](int value) {
    const int maker = value == no_value ? -1 : makers[value];
    if (maker < 0 || is_entered[maker]) return;
    is_entered[maker] = true;
    path.push_back({maker, graph.nodes[maker].definition->signature().is_branch});
  };

  for (const Port& port : graph.outputs) {
    for (enter(port.value); !path.empty();) {
      Step& step = path.back();
      const Node& node = graph.nodes[step.node];
      const std::size_t position = step.next_input++;
      if (step.is_branch && position == 1) {
        if (const std::optional<int> side = taken(node)) enter(node.inputs[*side]);
      } else if (position < (step.is_branch ? 1 : node.inputs.size())) {
        enter(node.inputs[position]);
      } else {
        visit(step.node);
        path.pop_back();
      }
    }
  }
}

}  // namespace texelnet::graph
