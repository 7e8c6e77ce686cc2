#include "graph/feedback.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/resolve.hpp"

namespace texelnet::graph {
namespace {

bool comes_from_tail(const Graph& graph, int value) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    return node.on_host && std::count(node.outputs.begin(), node.outputs.end(), value) != 0;
  });
}

void connect(Graph& graph, const std::string& name, const Settings::State& state) {
  const auto port = graph.inputs.begin() + static_cast<Index>(position_of(name, graph.inputs, "input"));
  const Operand& input = graph.values[port->value];
  const std::size_t position = position_of(state.output, graph.outputs, "output");
  const Operand& output = graph.values[graph.outputs[position].value];
  require_support(!comes_from_tail(graph, graph.outputs[position].value), "the output \"", state.output,
                  "\" is finished on the host, so it can only be a tensor");
  require_feedable(state.output, output, name, input);

  const Tensor initial =
      state.initial ? state.initial : Tensor(input.shape, std::vector<float>(element_count(input.shape)));
  require(initial.shape() == input.shape, "the state \"", name, "\" has shape ", input.shape,
          ", but its initial value has ", initial.shape());
  graph.feedbacks.push_back({position, fitted(initial, input.type, name)});
  std::rotate(port, port + 1, graph.inputs.end());
}

}  // namespace

void require_feedable(const std::string& output_name, const Operand& output, const std::string& input_name,
                      const Operand& input) {
  const bool converts = output.type == input.type || is_floating(input.type);
  require(output.shape == input.shape && converts, "the output \"", output_name, "\" (", output.shape, " ", output.type,
          ") cannot feed the input \"", input_name, "\" (", input.shape, " ", input.type, ")");
}

Graph resolve_with_states(const Graph& network, const Settings& settings) {
  std::map<std::string, Shape> shapes = settings.shapes;
  for (const auto& [name, state] : settings.states) {
    position_of(name, network.inputs, "input");
    if (state.initial) shapes.try_emplace(name, state.initial.shape());
  }
  Graph graph = resolve(network, shapes);
  for (const auto& [name, state] : settings.states) connect(graph, name, state);
  return graph;
}

}  // namespace texelnet::graph
