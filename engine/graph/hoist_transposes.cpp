#include <algorithm>
#include <map>
#include <utility>

#include "graph/rewrite.hpp"

namespace texelnet::graph {
namespace {

// It bounds our recursion.
constexpr int most_hoisted_in_chain = 32;

// Copies pointwise layers so that they work in the order of axes that one transpose wants.
class Hoister {
 public:
  // `makers` has the node that computes each value, and `done` what earlier transposes of this order have hoisted.
  Hoister(Graph& graph, const std::map<int, Node>& makers, const Node& transpose, std::vector<int> order,
          std::map<int, int>& done)
      : graph_(graph), makers_(makers), transpose_(transpose), order_(std::move(order)), done_(done) {}

  // Whether the value is a pointwise function of tensors that are free to have in that order.
  bool can_hoist(int value, int depth = 0) {
    const Node* node = maker_of(value);
    if (node == nullptr || !node->definition->is_pointwise() || depth > most_hoisted_in_chain) return false;
    if (graph_.values[value].sizes.size() != order_.size()) return false;
    if (const auto known = verdicts_.find(value); known != verdicts_.end()) return known->second;
    const auto is_free = [&](int input) {
      return input == no_value || done_.count(input) != 0 || undone(input) != no_value || is_line(input) ||
             can_hoist(input, depth + 1);
    };
    return verdicts_[value] = std::all_of(node->inputs.begin(), node->inputs.end(), is_free);
  }

  // Adds the nodes that compute `value`, transposed, as the value `result`.
  void hoist(int value, int result) {
    Node copy = *maker_of(value);
    for (int& input : copy.inputs) input = transposed(input);
    copy.outputs = {result};
    copy.rearranges = copy.rearranges == no_value ? value : copy.rearranges;
    graph_.nodes.push_back(std::move(copy));
    done_[value] = result;
  }

 private:
  const Node* maker_of(int value) const {
    const auto found = makers_.find(value);
    return found == makers_.end() ? nullptr : &found->second;
  }

  // What the value was before a transpose that ours would undo.
  int undone(int value) const {
    const Node* node = maker_of(value);
    const auto earlier = node == nullptr ? std::nullopt : node->definition->as_transpose(graph_.call_of(*node));
    if (!earlier || earlier->size() != order_.size()) return no_value;
    for (int axis = 0; axis < std::ssize(order_); ++axis) {
      if ((*earlier)[order_[axis]] != axis) return no_value;
    }
    return node->inputs[0];
  }

  // With at most one axis longer than 1, as a bias has, transposing moves nothing.
  bool is_line(int value) const {
    const Operand& operand = graph_.values[value];
    const auto long_axes = std::count_if(operand.sizes.begin(), operand.sizes.end(),
                                         [](const Size& size) { return !surely_equal(size, 1); });
    return long_axes <= 1 && (operand.value || operand.sizes.size() == order_.size());
  }

  int transposed(int value) {
    if (value == no_value || (graph_.values[value].value && graph_.values[value].value.size() == 1)) return value;
    if (const auto found = done_.find(value); found != done_.end()) return found->second;
    if (undone(value) != no_value) return undone(value);

    const Operand operand = graph_.values[value];
    Sizes shape;
    for (int axis : order_) shape.push_back(with_rank(operand.sizes, static_cast<int>(order_.size()))[axis]);
    const int result = static_cast<int>(graph_.values.size());
    graph_.values.push_back({shape, operand.type, operand.value ? operand.value.reshaped(shape.fixed()) : Tensor()});
    if (operand.value) return done_[value] = result;
    if (can_hoist(value)) {
      hoist(value, result);
    } else {
      Node moving = transpose_;
      moving.inputs = {value};
      moving.outputs = {result};
      moving.rearranges = value;
      graph_.nodes.push_back(std::move(moving));
    }
    return done_[value] = result;
  }

  Graph& graph_;
  const std::map<int, Node>& makers_;
  const Node& transpose_;
  std::vector<int> order_;
  std::map<int, int>& done_;
  std::map<int, bool> verdicts_;
};

}  // namespace

Graph hoist_transposes(Graph graph) {
  std::map<int, Node> makers;
  std::map<std::vector<int>, std::map<int, int>> done;
  for (const Node& node : std::exchange(graph.nodes, {})) {
    const std::optional<std::vector<int>> order = node.definition->as_transpose(graph.call_of(node));
    if (order || node.definition->is_pointwise()) makers.emplace(node.outputs[0], node);
    if (order) {
      Hoister hoister(graph, makers, node, *order, done[*order]);
      if (hoister.can_hoist(node.inputs[0])) {
        hoister.hoist(node.inputs[0], node.outputs[0]);
        continue;
      }
    }
    graph.nodes.push_back(node);
  }
  graph.drop_unused_nodes();
  return graph;
}

}  // namespace texelnet::graph
