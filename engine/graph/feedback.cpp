#include "graph/feedback.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/text.hpp"

namespace texelnet::graph {

int without_identities(const Graph& graph, const std::vector<int>& makers, int value) {
  while (value != no_value && makers[value] >= 0) {
    const Node& node = graph.nodes[makers[value]];
    const Signature signature = node.definition->signature();
    if (!signature.is_identity && !signature.only_adapts) break;
    value = node.inputs[0];
  }
  return value;
}

void feed(const Graph& graph, int output, Port& input) {
  input.fed_by = output;
  const std::vector<int> makers = graph.makers();
  std::vector<bool> is_seen(graph.nodes.size());
  for (std::vector waiting{graph.outputs[output].value}; !waiting.empty();) {
    const int value = without_identities(graph, makers, waiting.back());
    waiting.pop_back();
    if (value == no_value || makers[value] < 0 || is_seen[makers[value]]) continue;
    is_seen[makers[value]] = true;
    const Node& node = graph.nodes[makers[value]];
    if (node.definition->signature().is_branch)
      waiting.insert(waiting.end(), node.inputs.begin() + 1, node.inputs.end());
    if (without_identities(graph, makers, node.inputs[0]) != input.value) continue;
    if (const std::optional<Index> axis = node.definition->as_concat(node.attributes)) input.grows_along = axis;
  }
}

void require_feedable(const std::string& name, const Shape& shape, DataType type, const Graph& graph,
                      const Port& input) {
  const Operand& wanted = graph.values[input.value];
  const auto fits = [](const Size& size, Index given) { return size.usual() == any_size || size.usual() == given; };
  const bool converts = type == wanted.type || is_floating(wanted.type);
  require(converts && (input.has_any_rank ||
                       std::equal(wanted.sizes.begin(), wanted.sizes.end(), shape.begin(), shape.end(), fits)),
          "the output \"", name, "\" (", shape, " ", type, ") cannot feed the input \"", input.name, "\" (",
          wanted.sizes, " ", wanted.type, ")");
}

}  // namespace texelnet::graph
