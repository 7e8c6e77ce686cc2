#include "texelnet/layer.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/graph.hpp"

namespace texelnet {
namespace {

Layer& set_by_shorthand(Layer& layer, const char* setter, const char* attribute, Attribute value) {
  const graph::LayerData& data = graph::Access::data(layer);
  const std::vector<std::string> allowed = split(data.definition->signature().shorthands, " ");
  require(std::count(allowed.begin(), allowed.end(), attribute) != 0, data.op, " has no ", setter, "()");
  return layer.set(attribute, std::move(value));
}

}  // namespace

const graph::LayerData& graph::Access::data(const Layer& layer) {
  require(layer.data_ != nullptr, "the layer was moved from");
  return *layer.data_;
}

Layer::Layer(graph::LayerData data) : data_(std::make_shared<graph::LayerData>(std::move(data))) {}

graph::LayerData& Layer::edit() {
  // Copies share their data, so each change makes new data.
  data_ = std::make_shared<graph::LayerData>(graph::Access::data(*this));
  return *data_;
}

Layer& Layer::set(const std::string& attribute, Attribute value) {
  edit().attributes.values[attribute] = std::move(value);
  return *this;
}

Layer& Layer::operand(int position, Tensor constant) {
  graph::LayerData& data = edit();
  require(position >= 0 && position < data.definition->signature().max_inputs, data.op, " has no input ", position);
  if (constant) {
    data.operands[position] = std::move(constant);
  } else {
    data.operands.erase(position);
  }
  return *this;
}

Layer& Layer::outputs(int count) {
  graph::LayerData& data = edit();
  require(count >= 1, data.op, " needs at least one output");
  const int most = data.definition->signature().max_outputs;
  require_support(count <= most, data.op, " gives at most ", most, most == 1 ? " output" : " outputs", ", not ", count);
  data.output_count = count;
  return *this;
}

Layer& Layer::named(std::string name) {
  edit().name = std::move(name);
  return *this;
}

Layer& Layer::stride(std::int64_t step) { return stride(Integers{step}); }
Layer& Layer::stride(Integers steps) { return set_by_shorthand(*this, "stride", "strides", std::move(steps)); }
Layer& Layer::dilation(std::int64_t gap) { return dilation(Integers{gap}); }
Layer& Layer::dilation(Integers gaps) { return set_by_shorthand(*this, "dilation", "dilations", std::move(gaps)); }
Layer& Layer::pad(std::int64_t size) { return pad(Integers{size}); }
Layer& Layer::pad(Integers sizes) { return set_by_shorthand(*this, "pad", "pads", std::move(sizes)); }
Layer& Layer::groups(std::int64_t count) { return set_by_shorthand(*this, "groups", "group", count); }
Layer& Layer::transposed() { return set_by_shorthand(*this, "transposed", "transB", 1); }

}  // namespace texelnet
