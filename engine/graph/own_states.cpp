#include "graph/own_states.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/pattern.hpp"

namespace texelnet::graph {
namespace {

// It starts again before a float would lose count.
int add_next_count(Graph& graph, int count) {
  for (const auto& [op, number] : {std::pair("Add", Index{1}), std::pair("Mod", max_exact_integer / 2)}) {
    Node& node = graph.nodes.emplace_back(Node{op, "frame counter", nullptr, {}, {}, {}});
    replace(node, op, {count, graph.add_value(operand_of(Tensor({}, {static_cast<float>(number)})))},
            {{{"fmod", Index{1}}}});
    node.outputs = {count = graph.add_value({})};
  }
  return count;
}

}  // namespace

std::size_t add_own_state(Graph& graph, std::string name, const Tensor& initial) {
  const int value = graph.add_value({initial.shape(), initial.type()});
  graph.own_states.push_back({std::move(name), value, value, initial});
  return graph.own_states.size() - 1;
}

int frame_counter(Graph& graph) {
  for (const OwnState& state : graph.own_states) {
    if (state.next == no_value) return state.value;
  }
  OwnState& counter = graph.own_states[add_own_state(graph, "frame counter", Tensor({}, {0}))];
  counter.next = no_value;
  return counter.value;
}

Graph with_own_states(Graph graph, Settings& settings) {
  for (auto& [name, value, next, initial] : std::exchange(graph.own_states, {})) {
    // A network may have been applied twice.
    const auto has_the_name = [&wanted = name](const Port& port) { return port.name == wanted; };
    while (std::any_of(graph.inputs.begin(), graph.inputs.end(), has_the_name)) name += "'";
    graph.inputs.push_back({.name = name, .value = value, .is_hidden = true, .counts_frames = next == no_value});
    const int result = next == no_value ? add_next_count(graph, value) : next;
    graph.outputs.push_back({.name = "the next " + name, .value = result, .is_hidden = true});
    settings.states[name] = {graph.outputs.back().name, initial};
  }
  return graph;
}

}  // namespace texelnet::graph
