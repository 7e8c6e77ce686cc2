#include <algorithm>
#include <map>
#include <numeric>

#include "core/elements.hpp"
#include "graph/rewrite.hpp"

namespace texelnet::graph {
namespace {

// Adds what tells one input from another. Each use of a constant, or of a list of sizes, may have a value of its own.
void describe(const Graph& graph, int id, Integers& key) {
  if (id == no_value || !graph.values[id].is_known()) return key.push_back(id);
  const Operand& known = graph.values[id];
  const Shape shape = known.shape();
  key.insert(key.end(), {no_value - 1, static_cast<Index>(known.type), std::ssize(shape)});
  key.insert(key.end(), shape.begin(), shape.end());
  for (const Number& number : known.numbers.numbers()) key.insert(key.end(), {number.constant, number.formula});
  if (!known.value) return;
  if (std::ssize(known.value) > most_followed_numbers)
    return key.push_back(detail::TensorAccess::serial_number(known.value));
  for (const std::byte byte : detail::TensorAccess::packed(known.value)) key.push_back(static_cast<Index>(byte));
}

}  // namespace

Graph merge_duplicates(Graph graph) {
  std::vector<int> stands_for(graph.values.size());
  std::iota(stands_for.begin(), stands_for.end(), 0);
  std::multimap<Integers, Node*> by_inputs;
  for (Node& node : graph.nodes) {
    Integers key;
    for (int& id : node.inputs) describe(graph, id = id == no_value ? id : stands_for[id], key);
    const auto [first, last] = by_inputs.equal_range(key);
    const auto twin = std::find_if(first, last, [&](const auto& entry) { return entry.second->is_like(node); });
    if (twin == last) {
      by_inputs.emplace(std::move(key), &node);
      continue;
    }
    // An output of the graph keeps its own node.
    Node& kept = *twin->second;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) stands_for[node.outputs[i]] = kept.outputs[i];
    kept.tensor_names.insert(kept.tensor_names.begin(), node.tensor_names.begin(), node.tensor_names.end());
  }
  graph.drop_unused_nodes();
  return graph;
}

}  // namespace texelnet::graph
