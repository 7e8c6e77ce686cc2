#include <algorithm>

#include "graph/pattern.hpp"
#include "graph/rewrite.hpp"

namespace texelnet::graph {
namespace {

bool takes_whole_rows(const Pattern& slice) {
  if (!slice.as("Slice") || !slice[3].operand().value || slice.sizes().size() < 2) return false;
  const float axis = slice[3].number().value_or(-1);
  return axis != -1 && axis != static_cast<float>(rank_of(slice.sizes()) - 1);
}

// Whether some rows of its result follow from the same rows of its first input, with a product on the way.
bool leads_from_a_product(const Graph& graph, const std::vector<int>& makers, const std::vector<int>& readers, int id) {
  for (; makers[id] >= 0 && readers[id] == 1; id = graph.nodes[makers[id]].inputs[0]) {
    const Node& node = graph.nodes[makers[id]];
    if (node.definition->works_on_rows(graph.call_of(node))) return true;
    const auto is_one_constant_row = [&](int input) {
      return input == no_value || (graph.values[input].value && is_one_row(graph.values[input].sizes));
    };
    if (!node.definition->is_pointwise() || !surely_equal(graph.values[node.inputs[0]].sizes, graph.values[id].sizes) ||
        !std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_one_constant_row))
      break;
  }
  return false;
}

}  // namespace

Graph hoist_slices(Graph graph) {
  std::vector<int> makers = graph.makers();
  std::vector<int> readers = graph.reader_counts();
  for (int number = 0; number < std::ssize(graph.nodes); ++number) {
    for (int at = number;;) {
      Node& slice = graph.nodes[at];
      const int whole = slice.inputs[0];
      const Pattern result(graph, makers, slice.outputs[0]);
      if (result.node() != &slice || !takes_whole_rows(result) || !leads_from_a_product(graph, makers, readers, whole))
        break;

      // The two trade places. The other inputs of both are known beforehand.
      const int earlier = makers[whole];
      Node& layer = graph.nodes[earlier];
      const int source = layer.inputs[0];
      Operand part{result.sizes(), graph.values[source].type};
      part.sizes.back() = graph.values[source].sizes.back();
      layer.outputs = slice.outputs;
      slice.inputs[0] = slice.rearranges = source;
      slice.outputs = {layer.inputs[0] = graph.add_value(part)};
      makers.push_back(earlier);
      readers.push_back(1);
      std::swap(layer, slice);
      at = earlier;
    }
  }
  return graph;
}

}  // namespace texelnet::graph
