#include "graph/host_layers.hpp"

#include <algorithm>
#include <map>

namespace texelnet::graph {
namespace {

// A sum over a mask of this many tokens takes the host less time than a readback would.
constexpr Index most_elements_on_host = 8192;

// Post-processing takes far fewer. More would mean that part of the network itself had left the GPU.
constexpr double max_tail_steps = 1 << 24;

Index usual_count(const Operand& operand) { return element_count(operand.sizes.usual()); }

bool may_leave_device(const Node& node) {
  return node.definition->has_reference() && !node.definition->signature().is_heavy;
}

// Its time follows from the number of its elements.
bool is_light(const Graph& graph, const Node& node) {
  return may_leave_device(node) &&
         node.definition->steps(graph.call_of(node), graph.values[node.outputs[0]].sizes) == 0;
}

// Flags the makers of these values, and so on upwards, for as long as they are `suitable`.
template <class Suitable>
std::vector<bool> makers_upwards(const Graph& graph, std::vector<int> values, const Suitable& suitable) {
  const std::vector<int> makers = graph.makers();
  std::vector<bool> flags(graph.nodes.size());
  while (!values.empty()) {
    const int id = values.back();
    values.pop_back();
    if (id == no_value || makers[id] < 0 || graph.values[id].is_known() || flags[makers[id]]) continue;
    const Node& node = graph.nodes[makers[id]];
    if (!suitable(node)) continue;
    flags[makers[id]] = true;
    values.insert(values.end(), node.inputs.begin(), node.inputs.end());
  }
  return flags;
}

std::vector<int> all_demands(const Resolution& resolution) {
  std::vector<int> demands;
  for (const int number : resolution.waiting) {
    const std::vector<int> own = resolution.demands_of(resolution.graph.nodes[number]);
    demands.insert(demands.end(), own.begin(), own.end());
  }
  return demands;
}

}  // namespace

std::optional<std::vector<bool>> layers_before_the_device(const Resolution& resolution,
                                                          const std::vector<Whereabouts>& inputs) {
  const Graph& graph = resolution.graph;
  std::vector<bool> is_at_hand(graph.values.size());
  const auto is_small = [&](int id) { return usual_count(graph.values[id]) <= most_elements_on_host; };
  const auto can_read = [&](int id) { return id == no_value || graph.values[id].is_known() || is_at_hand[id]; };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    is_at_hand[graph.inputs[i].value] = inputs[i] == Whereabouts::host && is_small(graph.inputs[i].value);
  }
  for (const Node& node : graph.nodes) {
    const bool suits = resolution.is_settled[node.outputs[0]] && !graph.values[node.outputs[0]].is_known() &&
                       std::all_of(node.inputs.begin(), node.inputs.end(), can_read) &&
                       std::all_of(node.outputs.begin(), node.outputs.end(), is_small) && is_light(graph, node);
    for (const int id : node.outputs) is_at_hand[id] = suits;
  }

  std::vector<int> demands = all_demands(resolution);
  std::erase_if(demands, [&](int id) { return !is_at_hand[id]; });
  if (demands.empty()) return std::nullopt;
  // Comparing once more makes it a condition that they stay small.
  const auto stays_small = [&](int id) {
    return id == no_value || graph.values[id].is_known() ||
           element_count(graph.values[id].sizes) <= most_elements_on_host;
  };
  return makers_upwards(graph, demands, [&](const Node& node) {
    return std::all_of(node.inputs.begin(), node.inputs.end(), stays_small);
  });
}

std::vector<bool> layers_after_a_readback(const Resolution& resolution) {
  const Graph& graph = resolution.graph;
  const auto is_few = [&](int id) {
    if (id == no_value || graph.values[id].is_known()) return true;
    return !graph.values[id].sizes.is_open() && usual_count(graph.values[id]) <= most_followed_numbers;
  };
  std::vector<bool> flags = makers_upwards(graph, all_demands(resolution), [&](const Node& node) {
    return std::all_of(node.inputs.begin(), node.inputs.end(), is_few) && is_light(graph, node);
  });
  for (const int number : resolution.waiting) {
    if (graph.nodes[number].definition->signature().runs_on_host) flags[number] = true;
  }
  return flags;
}

HostStep host_step(const Graph& graph, const std::vector<bool>& is_on_host, const std::vector<int>& wanted) {
  HostStep step;
  std::map<int, int> own_ids;
  const auto add_value = [&](int id, Operand operand) {
    step.graph.values.push_back(std::move(operand));
    return own_ids[id] = static_cast<int>(step.graph.values.size()) - 1;
  };
  const auto read = [&](int id, const Node& reader) {
    if (graph.values[id].value) return add_value(id, operand_of(graph.values[id].value));
    step.reads.push_back(id);
    step.graph.inputs.push_back({.name = "to " + reader.name, .value = add_value(id, {}), .has_any_shape = true});
    return step.graph.inputs.back().value;
  };
  std::vector<bool> is_made(graph.values.size());
  for (std::size_t number = 0; number < graph.nodes.size(); ++number) {
    if (!is_on_host[number]) continue;
    Node& node = step.graph.nodes.emplace_back(graph.nodes[number]);
    for (int& id : node.inputs) {
      if (id != no_value) id = own_ids.count(id) != 0 ? own_ids[id] : read(id, node);
    }
    for (int& id : node.outputs) {
      is_made[id] = true;
      id = add_value(id, {graph.values[id].sizes.usual(), graph.values[id].type});
    }
  }
  for (const int id : wanted) {
    if (!is_made[id]) continue;
    is_made[id] = false;
    step.results.push_back(id);
    step.graph.outputs.push_back({.name = {}, .value = own_ids[id]});
  }
  return step;
}

std::optional<std::vector<Operand>> bounds_as_tail(HostStep& step, const Graph& whole) {
  if (!std::all_of(step.graph.nodes.begin(), step.graph.nodes.end(), may_leave_device)) return std::nullopt;
  Graph sized = step.graph;
  for (std::size_t i = 0; i < step.reads.size(); ++i) {
    const Operand& read = whole.values[step.reads[i]];
    sized.values[sized.inputs[i].value] = {read.sizes.usual(), read.type, {}, read.numbers.usual()};
  }
  const Resolution longest(std::move(sized), Resolution::Selections::take_everything);
  const Graph& graph = longest.graph;
  for (const Node& node : graph.nodes) {
    if (!longest.is_settled[node.outputs[0]]) continue;
    if (node.definition->steps(graph.call_of(node), graph.values[node.outputs[0]].sizes) > max_tail_steps)
      return std::nullopt;
  }
  std::vector<Operand> bounds;
  for (const Port& port : graph.outputs) {
    if (!longest.is_settled[port.value]) return std::nullopt;
    bounds.push_back({graph.values[port.value].sizes, graph.values[port.value].type});
  }
  for (std::size_t id = 0; id < graph.values.size(); ++id) step.graph.values[id].sizes = graph.values[id].sizes;
  return bounds;
}

}  // namespace texelnet::graph
