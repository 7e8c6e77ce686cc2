#include "formats/importing/builder.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "graph/control.hpp"
#include "graph/resolve.hpp"

namespace texelnet::importing {
namespace {

// Ranks may be unknown until an engine is built, so Builder::line_up() leaves its shape to be folded then.
class LinedUpShape : public graph::Operator {
 public:
  graph::Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2, .reads_only_shapes = true}; }

  std::vector<graph::Operand> infer(const graph::Call& call) const override {
    return {{Shape{rank_of(shape_for(call))}, DataType::int64}};
  }

  std::vector<Tensor> reference(const graph::Call& call, const std::vector<graph::Operand>& outputs) const override {
    return {Tensor::from_integers(outputs[0].shape(), shape_for(call))};
  }

 private:
  static Shape shape_for(const graph::Call& call) {
    Shape shape = call.shape(0);
    if (element_count(shape) == 1) return {};
    const int rank = call.rank(1) - resolve_axis(call.attributes.integer("axis"), call.rank(1));
    require(rank_of(shape) <= rank, "the shape ", shape, " does not line up with ", call.sizes(1));
    shape.resize(rank, 1);
    return shape;
  }
};

// It fails with `reason` as soon as it is checked.
class Refusal : public graph::Operator {
 public:
  explicit Refusal(std::string reason) : reason_(std::move(reason)) {}

  graph::Signature signature() const override {
    return {.max_inputs = graph::Signature::many, .max_outputs = graph::Signature::many};
  }
  void check(const graph::Attributes& /*attributes*/) const override { fail(ErrorCode::unsupported, reason_); }
  std::vector<graph::Operand> infer(const graph::Call& /*call*/) const override { return {}; }
  std::vector<Tensor> reference(const graph::Call& /*call*/,
                                const std::vector<graph::Operand>& /*outputs*/) const override {
    return {};
  }

 private:
  std::string reason_;
};

std::vector<Value> add_layer(Network& network, const Layer& layer, const Symbols& inputs) {
  std::vector<Value> values;
  for (const Symbol& input : inputs) values.push_back(input.constant ? network.constant(input.constant) : input.value);
  return values.front().then_all(layer, {values.begin() + 1, values.end()});
}

// Nothing if the layer cannot be folded. It then joins the network, where its fault is reported with all the others.
Symbols fold_layer(const Layer& layer, const Symbols& inputs) {
  Network scratch;
  int count = 0;
  for (const Value& value : add_layer(scratch, layer, inputs)) scratch.output(text(count++), value);
  try {
    const graph::Graph folded = graph::resolve(graph::Access::graph(scratch), {});
    if (!folded.nodes.empty()) return {};
    Symbols results;
    for (const graph::Port& port : folded.outputs) results.push_back({folded.values[port.value].value});
    return results;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Layer composite(const std::string& op, layers::Composite::Compose compose, const graph::Attributes& attributes,
                int outputs, graph::Positions constants) {
  constexpr int most_inputs = 32;
  PrivateLayer layer(
      op, std::make_shared<layers::Composite>(graph::Signature{1, most_inputs, constants, outputs}, compose));
  graph::Access::edit(layer).attributes = attributes;
  return layer.outputs(outputs);
}

Symbol scalar(float value) { return {Tensor({}, {value})}; }

Symbol list_of(Integers values) {
  const auto size = static_cast<Index>(values.size());
  return {Tensor::from_integers({size}, std::move(values))};
}

Symbol list_of(std::initializer_list<Index> values) { return list_of(Integers(values)); }

void add_output(Network& network, const std::string& name, const Symbol& symbol) {
  std::vector<graph::Port>& outputs = graph::Access::edit(network).outputs;
  std::vector<graph::Port> earlier = std::exchange(outputs, {});
  network.output(name, symbol.constant ? network.constant(symbol.constant) : symbol.value);
  earlier.push_back(outputs.front());
  outputs = std::move(earlier);
}

Symbols Builder::apply_all(Layer layer, const Symbols& inputs) {
  require(!inputs.empty() && inputs.front(), "its first input is missing");
  layer.named(name_);
  Symbols results;
  if (std::none_of(inputs.begin(), inputs.end(), [](const Symbol& input) { return bool(input.value); })) {
    results = fold_layer(layer, inputs);
  }
  if (results.empty()) {
    for (const Value& value : add_layer(network_, layer, inputs)) results.push_back({.value = value});
  }
  return results;
}

Symbols Builder::apply_all(const Layer& layer, Inputs inputs) {
  Symbols symbols;
  for (const auto& [symbol, constant] : inputs)
    symbols.push_back(symbol != nullptr ? *symbol : constant != nullptr ? Symbol{*constant} : Symbol());
  return apply_all(layer, symbols);
}

Symbol Builder::apply(const Layer& layer, const Symbols& inputs) { return apply_all(layer, inputs).front(); }
Symbol Builder::apply(const Layer& layer, Inputs inputs) { return apply_all(layer, inputs).front(); }
Symbol Builder::apply(const char* op, Inputs inputs) { return apply(Layer(op), inputs); }

Symbol Builder::cast(const Symbol& x, DataType type) {
  return x.constant ? Symbol{x.constant.cast(type)} : apply(Layer("Cast").set("to", static_cast<Index>(type)), {x});
}

Symbol Builder::size_of(const Symbol& x, Index axis) {
  return apply("Gather", {apply("Shape", {x}), {Tensor::from_integers({}, {axis})}});
}

Symbol Builder::line_up(const Symbol& operand, const Symbol& x, Index axis) {
  if (operand.constant.size() == 1) return {operand.constant.reshaped({})};
  PrivateLayer shape("Broadcast", std::make_shared<LinedUpShape>());
  return apply("Reshape", {operand, apply(shape.set("axis", axis), {operand, x})});
}

Symbol Builder::choose(const Symbol& condition, const Symbol& if_true, const Symbol& if_false) {
  require(if_true && if_false, "a branch gives no value");
  if (condition.constant.size() == 1) return graph::is_true(graph::operand_of(condition.constant)) ? if_true : if_false;
  return apply(PrivateLayer("If", std::make_shared<graph::Branch>()), {condition, if_true, if_false});
}

Symbols Builder::refuse(const std::string& op, const std::string& reason, const Symbols& inputs, int output_count) {
  Symbols given{scalar(0)};
  std::copy_if(inputs.begin(), inputs.end(), std::back_inserter(given), [](const Symbol& x) { return bool(x); });
  return apply_all(PrivateLayer(op, std::make_shared<Refusal>(reason)).outputs(output_count), given);
}

}  // namespace texelnet::importing
