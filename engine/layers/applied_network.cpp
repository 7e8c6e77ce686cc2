// A network as a layer of another.

#include <algorithm>

#include "graph/graph.hpp"
#include "layers/lowering.hpp"
#include "texelnet/layers.hpp"

namespace texelnet {
namespace {

// A Cast that first checks its operand against an input of the applied network.
class InputAdapter : public layers::GpuOperator {
 public:
  InputAdapter(std::optional<Shape> shape, const Layer& cast)
      : shape_(std::move(shape)), cast_(static_cast<const GpuOperator&>(*graph::Access::data(cast).definition)) {}

  graph::Signature signature() const override { return {.only_adapts = true}; }
  bool only_picks(const graph::Call& call) const override { return cast_.only_picks(call); }

  std::vector<graph::Operand> infer(const graph::Call& call) const override {
    const auto fits = [](Index wanted, const Size& given) { return wanted == any_size || wanted == given; };
    if (shape_) {
      require(std::equal(shape_->begin(), shape_->end(), call.sizes().begin(), call.sizes().end(), fits),
              "this input of the applied network has shape ", *shape_, ", but was given ", call.sizes());
    }
    return cast_.infer(call);
  }

  std::optional<std::vector<Sizes>> follow_sizes(const graph::Call& call,
                                                 const std::vector<graph::Operand>& outputs) const override {
    return cast_.follow_sizes(call, outputs);
  }

  std::vector<const ir::Term*> lower(const layers::Lowering& lowering) const override { return cast_.lower(lowering); }

  std::vector<Tensor> reference(const graph::Call& call, const std::vector<graph::Operand>& outputs) const override {
    return cast_.reference(call, outputs);
  }

 private:
  std::optional<Shape> shape_;  // Nothing if any will do.
  const GpuOperator& cast_;     // The registry keeps it.
};

Layer adapter_for(const TensorInfo& input, bool has_any_rank) {
  Layer layer = Cast(input.type).named(input.name);
  graph::Access::edit(layer).definition =
      std::make_shared<InputAdapter>(has_any_rank ? std::nullopt : std::optional(input.shape), layer);
  return layer;
}

}  // namespace

Value Value::then(const Network& network, const std::vector<Value>& others) const {
  return then_all(network, others)[0];
}

std::vector<Value> Value::then_all(const Network& network, const std::vector<Value>& others) const {
  const graph::Graph inner = graph::Access::graph(network);  // A copy, since it may be this value's own network.
  std::vector<Value> given{*this};
  given.insert(given.end(), others.begin(), others.end());
  require(given.size() == inner.inputs.size(), "the applied network takes ", inner.inputs.size(),
          inner.inputs.size() == 1 ? " input" : " inputs", ", not ", given.size());
  require(!inner.outputs.empty(), "the applied network has no output");
  for (const Value& value : given) {
    require(value && value.graph_ == graph_, "a network was applied to an empty value, or to one from another network");
  }

  std::vector<int> ids(inner.values.size(), graph::no_value);
  const std::vector<TensorInfo> inputs = inner.describe(inner.inputs);
  for (std::size_t i = 0; i < given.size(); ++i)
    ids[inner.inputs[i].value] = given[i].then(adapter_for(inputs[i], inner.inputs[i].has_any_rank)).id_;
  const auto own_id = [&](int id) {
    if (id == graph::no_value) return id;
    if (ids[id] == graph::no_value) {
      ids[id] = static_cast<int>(graph_->values.size());
      graph_->values.push_back(inner.values[id]);
    }
    return ids[id];
  };
  for (graph::Node node : inner.nodes) {
    for (int& id : node.inputs) id = own_id(id);
    for (int& id : node.outputs) id = own_id(id);
    graph_->nodes.push_back(std::move(node));
  }
  for (const auto& [name, value, next, initial] : inner.own_states)
    graph_->own_states.push_back({name, own_id(value), own_id(next), initial});
  std::vector<Value> results;
  for (const graph::Port& port : inner.outputs) results.push_back({graph_, own_id(port.value)});
  return results;
}

}  // namespace texelnet
