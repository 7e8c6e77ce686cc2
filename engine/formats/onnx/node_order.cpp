#include "formats/onnx/node_order.hpp"

#include <unordered_map>

#include "core/text.hpp"

namespace texelnet::onnx {
namespace {

using Producers = std::unordered_map<std::string_view, const NodeProto*>;

Producers find_producers(const GraphProto& model) {
  Producers producers;
  for (const NodeProto& node : model.nodes) {
    for (std::string_view name : node.outputs) {
      if (name.empty() || producers.emplace(name, &node).second) continue;
      fail(ErrorCode::invalid_file, "two nodes give the value \"", name, "\"");
    }
  }
  return producers;
}

std::unordered_set<std::string_view> find_wanted(const GraphProto& model, const Producers& producers) {
  std::unordered_set<std::string_view> wanted;
  std::unordered_set<const NodeProto*> reached;
  std::vector<std::string_view> pending = model.output_names;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!name.empty()) wanted.insert(name);
    const auto producer = producers.find(name);
    if (producer == producers.end() || !reached.insert(producer->second).second) continue;
    pending.insert(pending.end(), producer->second->inputs.begin(), producer->second->inputs.end());
  }
  return wanted;
}

// Depth first, on a stack of its own, since a graph may be deeper than the thread's.
class Sorter {
 public:
  explicit Sorter(const Producers& producers) : producers_(producers) {}

  void place(const NodeProto& last) {
    enter(last);
    while (!path_.empty()) {
      Step& step = path_.back();
      if (step.next_input == step.node->inputs.size()) {
        placed_[step.node] = true;
        sorted.push_back(step.node);
        path_.pop_back();
      } else if (const auto found = producers_.find(step.node->inputs[step.next_input++]); found != producers_.end()) {
        enter(*found->second);
      }
    }
  }

  std::vector<const NodeProto*> sorted;

 private:
  struct Step {
    const NodeProto* node;
    std::size_t next_input;
  };

  void enter(const NodeProto& node) {
    const auto [entry, is_new] = placed_.emplace(&node, false);
    if (is_new) {
      path_.push_back({&node, 0});
    } else if (!entry->second) {
      fail(ErrorCode::invalid_file, "the graph has a cycle through ", node.op, " \"", node.name, "\"");
    }
  }

  const Producers& producers_;
  std::unordered_map<const NodeProto*, bool> placed_;  // False while it is on the path.
  std::vector<Step> path_;
};

}  // namespace

NodeOrder order_nodes(const GraphProto& model) {
  const Producers producers = find_producers(model);
  std::unordered_set<std::string_view> wanted = find_wanted(model, producers);
  Sorter sorter(producers);
  for (const NodeProto& node : model.nodes) {
    for (std::string_view name : node.outputs) {
      if (wanted.count(name) != 0) sorter.place(node);
    }
  }
  return {std::move(sorter.sorted), std::move(wanted)};
}

}  // namespace texelnet::onnx
