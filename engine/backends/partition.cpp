#include "backends/partition.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace texelnet::backends {
namespace {

struct Placement {
  std::shared_ptr<Backend> backend;  // Null if none supports the layer.
  std::string reason;
};

Placement place(const graph::Graph& layer, const std::vector<std::shared_ptr<Backend>>& backends,
                const Settings& settings) {
  std::vector<std::string> refusals;
  for (const std::shared_ptr<Backend>& backend : backends) {
    const std::optional<std::string> refusal = backend->refusal(layer, settings);
    if (!refusal) return {backend, refusals.empty() ? "first choice" : join(refusals, "; ")};
    refusals.push_back(text(backend->name, ": ", *refusal));
  }
  return {nullptr, join(refusals, "; ")};
}

std::vector<Placement> place_all(const graph::Graph& graph, const std::vector<std::shared_ptr<Backend>>& backends,
                                 const Settings& settings) {
  std::vector<Placement> placements;
  std::string problems;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    placements.push_back(place(Subgraph::of(graph, {i}).graph, backends, settings));
    if (!placements[i].backend) problems += text("\n  ", graph.nodes[i].label(), ": ", placements[i].reason);
  }
  require_support(problems.empty(), "no listed backend runs these layers; add \"reference\" to the list to run them ",
                  "slowly:", problems);
  return placements;
}

}  // namespace

Subgraph Subgraph::of(const graph::Graph& whole, const std::vector<int>& nodes) {
  Subgraph part;
  std::vector<int> own_ids(whole.values.size(), graph::no_value);
  std::vector<int> other_readers = whole.reader_counts();
  const auto add_value = [&](int id) {
    part.graph.values.push_back(whole.values[id]);
    part.whole_ids.push_back(id);
    return own_ids[id] = static_cast<int>(part.whole_ids.size()) - 1;
  };
  for (int number : nodes) {
    graph::Node& node = part.graph.nodes.emplace_back(whole.nodes[number]);
    for (int& id : node.inputs) {
      if (id == graph::no_value) continue;
      --other_readers[id];
      if (own_ids[id] == graph::no_value) {
        add_value(id);
        if (!whole.values[id].value) part.graph.inputs.push_back({text("to ", node.name), own_ids[id]});
      }
      id = own_ids[id];
    }
    for (int& id : node.outputs) id = add_value(id);
  }
  for (const graph::Node& node : part.graph.nodes) {
    for (int id : node.outputs) {
      const bool is_wanted = other_readers[part.whole_ids[id]] > 0 && !part.graph.values[id].value;
      if (is_wanted) part.graph.outputs.push_back({node.label(), id});
    }
  }
  return part;
}

Subgraph Subgraph::all_of(const graph::Graph& whole) {
  Subgraph part{whole, std::vector<int>(whole.values.size())};
  std::iota(part.whole_ids.begin(), part.whole_ids.end(), 0);
  return part;
}

std::vector<Partition> partition(const graph::Graph& graph, const std::vector<std::shared_ptr<Backend>>& backends,
                                 const Settings& settings) {
  const std::vector<Placement> placements = place_all(graph, backends, settings);
  std::vector<bool> awaited(graph.values.size());
  for (const graph::Node& node : graph.nodes) {
    for (int id : node.outputs) awaited[id] = true;
  }
  const auto is_awaited = [&](int id) { return id != graph::no_value && awaited[id]; };

  // The first node that is left starts a partition, which takes every node of its backend that can run by then.
  std::vector<Partition> partitions;
  for (int first = 0; first < std::ssize(graph.nodes); ++first) {
    if (!awaited[graph.nodes[first].outputs[0]]) continue;
    std::vector<int> nodes;
    std::vector<std::string> reasons;
    for (int i = first; i < std::ssize(graph.nodes); ++i) {
      const graph::Node& node = graph.nodes[i];
      if (placements[i].backend != placements[first].backend || !awaited[node.outputs[0]]) continue;
      if (std::any_of(node.inputs.begin(), node.inputs.end(), is_awaited)) continue;
      for (int id : node.outputs) awaited[id] = false;
      nodes.push_back(i);
      reasons.push_back(placements[i].reason);
    }
    partitions.push_back({placements[first].backend, Subgraph::of(graph, nodes), std::move(reasons)});
  }
  return partitions;
}

}  // namespace texelnet::backends
