#include "texelnet/network.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "graph/graph.hpp"

namespace texelnet {
namespace {

void require_new_name(const std::vector<graph::Port>& ports, const std::string& name, const char* kind) {
  const bool taken = std::any_of(ports.begin(), ports.end(), [&](const auto& port) { return port.name == name; });
  require(!taken, "the network already has an ", kind, " called \"", name, "\"");
}

std::vector<std::string> each_of(const std::vector<graph::Port>& ports, std::string graph::Port::*field) {
  std::vector<std::string> all;
  all.reserve(ports.size());
  for (const graph::Port& port : ports) all.push_back(port.*field);
  return all;
}

}  // namespace

const graph::Graph& graph::Access::graph(const Network& network) {
  static const Graph empty;
  return network.graph_ ? *network.graph_ : empty;
}

Value Value::then(const Layer& layer, const std::vector<Value>& others) const { return then_all(layer, others)[0]; }

std::vector<Value> Value::then_all(const Layer& layer, const std::vector<Value>& others) const {
  const graph::LayerData& data = graph::Access::data(layer);
  require(graph_ != nullptr, data.op, " was applied to an empty value");
  const std::string name = data.name.empty() ? text(data.op, "_", graph_->nodes.size()) : data.name;
  graph::Node node{data.op, name, data.definition, data.attributes, {id_}, {}};

  for (const Value& other : others) {
    require(!other || other.graph_ == graph_, node.label(), " reads a value from another network");
    node.inputs.push_back(other.id_);
  }
  for (const auto& [position, constant] : data.operands) {
    if (static_cast<int>(node.inputs.size()) < position) node.inputs.resize(position, graph::no_value);
    node.inputs.insert(node.inputs.begin() + position, graph_->add_value(graph::operand_of(constant)));
  }
  while (node.inputs.back() == graph::no_value) node.inputs.pop_back();

  std::vector<Value> results;
  for (int i = 0; i < data.output_count; ++i) {
    node.outputs.push_back(graph_->add_value({}));
    results.push_back({graph_, node.outputs.back()});
  }
  graph_->nodes.push_back(std::move(node));
  return results;
}

Network::Network() = default;
Network::~Network() = default;
Network::Network(Network&& other) noexcept = default;
Network& Network::operator=(Network&& other) noexcept = default;

graph::Graph& Network::edit() {
  if (!graph_) graph_ = std::make_shared<graph::Graph>();
  return *graph_;
}

Network Network::copy() const {
  Network same;
  same.edit() = graph::Access::graph(*this);
  return same;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): programs are linked against this form.
Value Network::input(const std::string& name, Shape shape, DataType type) {
  graph::Graph& graph = edit();
  require_new_name(graph.inputs, name, "input");
  for (Index size : shape) require(size >= any_size, "the input \"", name, "\" has a negative size: ", shape);
  graph.inputs.push_back({name, graph.add_value({shape, data_type_from_number(static_cast<int>(type))})});
  return {graph_, graph.inputs.back().value};
}

Value Network::constant(Tensor tensor) {
  require(static_cast<bool>(tensor), "a constant needs a tensor");
  const int id = edit().add_value({tensor.shape(), tensor.type(), std::move(tensor)});
  return {graph_, id};
}

void Network::output(const std::string& name, const Value& value) {
  require(value && value.graph_ == graph_, "the output \"", name, "\" is not a value of this network");
  require_new_name(graph_->outputs, name, "output");
  graph_->outputs.push_back({name, value.id_});
}

std::vector<TensorInfo> Network::inputs() const {
  const graph::Graph& graph = graph::Access::graph(*this);
  return graph.describe(graph.inputs);
}

std::vector<std::string> Network::output_names() const {
  return each_of(graph::Access::graph(*this).outputs, &graph::Port::name);
}

std::vector<std::string> Network::input_aliases() const {
  return each_of(graph::Access::graph(*this).inputs, &graph::Port::alias);
}

std::vector<std::string> Network::output_aliases() const {
  return each_of(graph::Access::graph(*this).outputs, &graph::Port::alias);
}

}  // namespace texelnet
