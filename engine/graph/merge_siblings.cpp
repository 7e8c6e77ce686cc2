#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/elements.hpp"
#include "graph/rewrite.hpp"

namespace texelnet::graph {
namespace {

// The joined weights are a copy. Beside larger ones, a pass costs next to nothing.
constexpr Index most_joined_weights = 1 << 20;
constexpr Index most_copied_weights = 1 << 23;

// A weighted sum, and then the layers of its activation.
struct Sibling {
  std::vector<Node*> nodes;
  OutputAxes axes;

  const Node& sum() const { return *nodes.front(); }
  int result() const { return nodes.back()->outputs[0]; }
};

// The position of the node that gives this value, or -1.
int position_among(const std::vector<Node*>& nodes, int value) {
  const auto found =
      std::find_if(nodes.begin(), nodes.end(), [&](const Node* node) { return node->outputs[0] == value; });
  return found == nodes.end() ? -1 : static_cast<int>(found - nodes.begin());
}

class SiblingMerger {
 public:
  explicit SiblingMerger(Graph& graph) : graph_(graph), readers_(graph.values.size()) {
    for (Node& node : graph.nodes) {
      for (const int id : std::set(node.inputs.begin(), node.inputs.end())) {
        if (id != no_value) readers_[id].push_back(&node);
      }
    }
    for (const Port& port : graph.outputs) outputs_.insert(port.value);
  }

  void run() {
    for (int id = 0; id < std::ssize(readers_); ++id) {
      if (readers_[id].size() > 1) merge_readers_of(id);
    }
    std::vector<Node> kept;
    for (Node& node : graph_.nodes) {
      const auto found = replacements_.find(&node);
      if (found == replacements_.end()) {
        kept.push_back(std::move(node));
      } else {
        kept.insert(kept.end(), found->second.begin(), found->second.end());
      }
    }
    graph_.nodes = std::move(kept);
  }

 private:
  bool is_scalar(int id) const { return graph_.values[id].value && graph_.values[id].value.size() == 1; }
  const Tensor& weights_of(const Sibling& sibling) const { return graph_.values[sibling.sum().inputs[1]].value; }
  Index outputs_of(const Sibling& sibling) const { return weights_of(sibling).shape()[sibling.axes.of_weights]; }

  // Nothing if a Split would keep its last layer from sharing a pass with what follows.
  std::optional<Sibling> sibling_at(Node& sum) const {
    const std::optional<OutputAxes> axes = sum.definition->as_weighted_sum(graph_.call_of(sum));
    if (!axes || !is_floating(graph_.values[sum.outputs[0]].type)) return std::nullopt;
    Sibling sibling{{&sum}, *axes};
    const auto is_inside = [&](int id) {
      return id == no_value || is_scalar(id) || position_among(sibling.nodes, id) >= 0;
    };
    const auto is_constant = [&](int id) { return is_inside(id) || graph_.values[id].value; };

    // The nodes lie in one array, so the least pointer is the earliest.
    std::set<Node*> waiting(readers_[sum.outputs[0]].begin(), readers_[sum.outputs[0]].end());
    std::vector<const Node*> later;
    while (!waiting.empty()) {
      Node* node = waiting.extract(waiting.begin()).value();
      const std::vector<int>& inputs = node->inputs;

      const bool keeps_rank =
          graph_.values[node->outputs[0]].sizes.size() == graph_.values[sum.outputs[0]].sizes.size();
      if (node->definition->is_pointwise() && keeps_rank && std::all_of(inputs.begin(), inputs.end(), is_inside)) {
        sibling.nodes.push_back(node);
        waiting.insert(readers_[node->outputs[0]].begin(), readers_[node->outputs[0]].end());
      } else {
        later.push_back(node);
      }
    }
    const Node* only = later.size() == 1 ? later[0] : nullptr;
    if (only != nullptr && only->definition->is_pointwise() &&
        !std::all_of(only->inputs.begin(), only->inputs.end(), is_constant))
      return std::nullopt;
    const auto is_hidden = [&](int id) { return id != sibling.result() && position_among(sibling.nodes, id) >= 0; };
    const auto reads_hidden = [&](const Node* node) {
      return std::any_of(node->inputs.begin(), node->inputs.end(), is_hidden);
    };
    const auto is_output = [&](const Node* node) { return outputs_.count(node->outputs[0]) != 0; };
    const bool is_closed = std::none_of(later.begin(), later.end(), reads_hidden) &&
                           std::none_of(sibling.nodes.begin(), sibling.nodes.end(), is_output);
    return is_closed ? std::optional(sibling) : std::nullopt;
  }

  bool are_alike(const Sibling& a, const Sibling& b) const {
    Shape shape = weights_of(a).shape();
    shape[a.axes.of_weights] = outputs_of(b);
    const auto is_same_input = [&](int mine, int theirs) {
      if (mine == no_value || theirs == no_value || is_scalar(mine) != is_scalar(theirs)) return mine == theirs;
      if (!is_scalar(mine)) return position_among(a.nodes, mine) == position_among(b.nodes, theirs);
      return FloatReader(graph_.values[mine].value)[0] == FloatReader(graph_.values[theirs].value)[0];
    };
    const auto is_same_node = [&](const Node* mine, const Node* theirs) {
      const auto same_presence = [](int x, int y) { return (x == no_value) == (y == no_value); };
      const auto& [first, last, other] = std::tuple(mine->inputs.begin(), mine->inputs.end(), theirs->inputs.begin());
      return mine->is_like(*theirs) && (mine == &a.sum() ? std::equal(first, last, other, same_presence)
                                                         : std::equal(first, last, other, is_same_input));
    };
    return shape == weights_of(b).shape() && weights_of(a).type() == weights_of(b).type() &&
           std::equal(a.nodes.begin(), a.nodes.end(), b.nodes.begin(), b.nodes.end(), is_same_node);
  }

  void merge_readers_of(int id) {
    std::vector<std::vector<Sibling>> families;
    for (Node* reader : readers_[id]) {
      const std::optional<Sibling> sibling = reader->inputs[0] == id ? sibling_at(*reader) : std::nullopt;
      if (!sibling) continue;
      // Each must start at a whole slice.
      const auto has_room = [&](const std::vector<Sibling>& family) {
        return outputs_of(family.back()) % 4 == 0 && are_alike(family[0], *sibling) &&
               weight_count(family) + std::ssize(weights_of(*sibling)) <= most_joined_weights;
      };
      const auto family = std::find_if(families.begin(), families.end(), has_room);
      (family == families.end() ? families.emplace_back() : *family).push_back(*sibling);
    }
    for (const std::vector<Sibling>& family : families) {
      if (family.size() == 1 || copied_ + weight_count(family) > most_copied_weights) continue;
      copied_ += weight_count(family);
      merge(family);
    }
  }

  Index weight_count(const std::vector<Sibling>& family) const {
    Index count = 0;
    for (const Sibling& sibling : family) count += std::ssize(weights_of(sibling));
    return count;
  }

  int joined_input(const std::vector<Sibling>& family, int input, int axis) {
    const Attributes attributes{{{"axis", Index{axis}}}};
    Call call{attributes, {}};
    for (const Sibling& sibling : family) call.inputs.push_back(&graph_.values[sibling.sum().inputs[input]]);
    const auto concat = Access::data(Layer("Concat")).definition;
    return graph_.add_value(operand_of(concat->reference(call, concat->infer(call))[0].cast(call.type())));
  }

  ChannelAffine joined_affine(const std::vector<Sibling>& family) const {
    ChannelAffine all;
    for (const Sibling& sibling : family) {
      const auto count = static_cast<std::size_t>(outputs_of(sibling));
      const ChannelAffine own =
          sibling.sum().affine.value_or(ChannelAffine{std::vector(count, 1.0F), std::vector(count, 0.0F)});
      all.scale.insert(all.scale.end(), own.scale.begin(), own.scale.end());
      all.shift.insert(all.shift.end(), own.shift.begin(), own.shift.end());
    }
    return all;
  }

  void merge(const std::vector<Sibling>& family) {
    const Sibling& first = family[0];
    Integers lengths;
    for (const Sibling& sibling : family) lengths.push_back(outputs_of(sibling));

    std::vector<Node> merged;
    for (std::size_t i = 0; i < first.nodes.size(); ++i) {
      Node node = *first.nodes[i];
      for (int& id : node.inputs) {
        if (const int maker = position_among(first.nodes, id); maker >= 0) id = merged[maker].outputs[0];
      }
      for (const Sibling& sibling : family) {
        const Node& own = *sibling.nodes[i];
        replacements_[&own] = {};
        if (&sibling == &first) continue;
        node.tensor_names.insert(node.tensor_names.begin(), own.tensor_names.begin(), own.tensor_names.end());
        node.folded.push_back(own.name);
      }
      Operand wide = graph_.values[node.outputs[0]];
      wide.sizes[first.axes.of_result] = std::accumulate(lengths.begin(), lengths.end(), Index{0});
      if (node.rearranges == no_value) node.rearranges = node.outputs[0];
      node.outputs = {graph_.add_value(wide)};
      merged.push_back(std::move(node));
    }

    Node& sum = merged[0];
    sum.inputs[1] = joined_input(family, 1, first.axes.of_weights);
    if (sum.inputs.size() > 2 && sum.inputs[2] != no_value) sum.inputs[2] = joined_input(family, 2, 0);
    sum.affine = joined_affine(family);

    const int list = graph_.add_value(operand_of(Tensor::from_integers({std::ssize(lengths)}, lengths)));
    Node split{"Split",
               merged.back().name,
               Access::data(Layer("Split")).definition,
               {{{"axis", Index{first.axes.of_result}}}},
               {merged.back().outputs[0], list},
               {},
               merged.back().tensor_names};
    for (const Sibling& sibling : family) split.outputs.push_back(sibling.result());
    merged.push_back(std::move(split));
    replacements_[&first.sum()] = std::move(merged);
  }

  Graph& graph_;
  std::vector<std::vector<Node*>> readers_;
  std::set<int> outputs_;
  std::map<const Node*, std::vector<Node>> replacements_;
  Index copied_ = 0;
};

}  // namespace

Graph merge_siblings(Graph graph) {
  SiblingMerger(graph).run();
  return graph;
}

}  // namespace texelnet::graph
