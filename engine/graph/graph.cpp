#include "graph/graph.hpp"

#include <algorithm>
#include <tuple>

#include "core/elements.hpp"
#include "core/size_trace.hpp"
#include "core/text.hpp"

namespace texelnet::graph {

Sizes Call::numbers(int i) const {
  if (!has(i)) return {};
  if (!inputs[i]->numbers.empty()) return inputs[i]->numbers;
  return integers(i);
}

Integers Call::integers(int i) const {
  if (!has(i)) return {};
  if (!inputs[i]->numbers.empty()) return inputs[i]->numbers.fixed();
  return integers_of(value(i));
}

std::vector<float> Call::floats(int i) const {
  if (!has(i)) return {};
  if (const Integers listed = inputs[i]->numbers.fixed(); !listed.empty()) return {listed.begin(), listed.end()};
  return floats_of(value(i));
}

std::string Node::label() const { return message_of({op, " \"", name, "\""}); }

bool Node::is_like(const Node& other) const {
  const auto is_same = [](const auto& mine, const auto& theirs) {
    const auto equals_theirs = [&]<class Type>(const Type& value) {
      if constexpr (std::is_same_v<Type, Tensor>) {
        return false;
      } else {
        return std::holds_alternative<Type>(theirs.second) && std::get<Type>(theirs.second) == value;
      }
    };
    return mine.first == theirs.first && std::visit(equals_theirs, mine.second);
  };
  const auto& [mine, theirs] = std::tie(attributes.values, other.attributes.values);
  return definition->identity() == other.definition->identity() && inputs.size() == other.inputs.size() &&
         outputs.size() == other.outputs.size() &&
         std::equal(mine.begin(), mine.end(), theirs.begin(), theirs.end(), is_same);
}

int Graph::add_value(Operand operand) {
  values.push_back(std::move(operand));
  return static_cast<int>(values.size()) - 1;
}

std::size_t position_of(const std::string& name, std::span<const Port> ports, const char* kind) {
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].name == name) return i;
  }
  for (std::size_t i = 0; i < ports.size() && !name.empty(); ++i) {
    if (ports[i].alias == name) return i;
  }
  std::vector<std::string> names;
  for (const Port& port : ports) {
    names.push_back(text("\"", port.name, port.alias.empty() ? "" : "\" or \"", port.alias, "\""));
  }
  require(!names.empty(), "there is no ", kind, " called \"", name, "\", nor any other");
  fail(ErrorCode::invalid_argument, "there is no ", kind, " called \"", name, "\", only ", join_lines(names, ", "));
}

void Graph::start_on(const Node& node) const {
  if (trace) trace->start_layer(node.label());
}

Call Graph::call_of(const Node& node) const {
  Call call{node.attributes, {}, static_cast<int>(node.outputs.size())};
  for (int id : node.inputs) call.inputs.push_back(id == no_value ? nullptr : &values[id]);
  return call;
}

std::vector<TensorInfo> Graph::describe(std::span<const Port> ports) const {
  std::vector<TensorInfo> infos;
  infos.reserve(ports.size());
  for (const Port& port : ports)
    infos.push_back({port.name, values[port.value].sizes.usual(), values[port.value].type});
  return infos;
}

std::vector<int> Graph::makers() const {
  std::vector<int> numbers(values.size(), -1);
  for (int number = 0; number < std::ssize(nodes); ++number) {
    for (const int id : nodes[number].outputs) numbers[id] = number;
  }
  return numbers;
}

std::vector<int> Graph::reader_counts() const {
  std::vector<int> counts(values.size());
  for (const Port& port : outputs) ++counts[port.value];
  for (const Node& node : nodes) {
    for (int id : node.inputs) {
      if (id != no_value) ++counts[id];
    }
  }
  return counts;
}

void Graph::drop_unused_nodes() {
  std::vector<bool> needed(values.size());
  for (const Port& port : outputs) needed[port.value] = true;
  std::vector<Node> kept;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    const auto is_wanted = [&](int id) { return needed[id] && !values[id].is_known(); };
    if (std::none_of(node->outputs.begin(), node->outputs.end(), is_wanted)) continue;
    for (int id : node->inputs) {
      if (id != no_value) needed[id] = true;
    }
    kept.push_back(std::move(*node));
  }
  nodes.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  for (std::size_t id = 0; id < needed.size(); ++id) {
    if (!needed[id]) values[id].value = {};
  }
}

}  // namespace texelnet::graph
