#include "backends/plugin_graph.hpp"

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "layers/window.hpp"

namespace texelnet::backends {
namespace {

// ONNX has several ways to say how a window slides. Plugins get one.
void spell_out_window(graph::Node& node, const graph::Call& call) {
  const bool convolves = node.op == "Conv";
  if (!convolves && node.op != "MaxPool" && node.op != "AveragePool") return;
  const Shape weights = convolves ? call.shape(1) : Shape();
  const Integers kernel =
      convolves ? Integers(weights.begin() + 2, weights.end()) : call.attributes.integers("kernel_shape");
  const layers::Window window = layers::Window::sliding(call.attributes, call.shape(), kernel);
  const auto each_axis = [&](auto field) {
    return (call.rank() == 4 ? Sizes{window.y.*field, window.x.*field} : Sizes{window.x.*field}).fixed();
  };
  Integers pads = each_axis(&layers::Slide::pad_before);
  for (Index after : each_axis(&layers::Slide::pad_after)) pads.push_back(after);

  std::map<std::string, Attribute>& attributes = node.attributes.values;
  attributes.erase("auto_pad");
  attributes["kernel_shape"] = each_axis(&layers::Slide::kernel);
  attributes["strides"] = each_axis(&layers::Slide::stride);
  attributes["dilations"] = each_axis(&layers::Slide::dilation);
  attributes["pads"] = std::move(pads);
  if (convolves) attributes["group"] = call.shape()[1] / weights[1];
}

}  // namespace

Tensor widened(const Tensor& tensor) {
  return tensor.cast(is_floating(tensor.type()) ? DataType::float32 : DataType::int64);
}

const void* elements_of(const Tensor& wide) {
  static constexpr Index nothing = 0;
  return wide.size() == 0 ? static_cast<const void*>(&nothing) : detail::TensorAccess::packed(wide).data();
}

texelnet_plugin_tensor PluginGraph::tensor_view(const Shape& shape, DataType type, const Tensor& constant) {
  return {sizeof(texelnet_plugin_tensor),
          static_cast<int>(type),
          rank_of(shape),
          shapes_.emplace_back(shape).data(),
          static_cast<std::size_t>(element_count(shape)),
          constant ? elements_of(constants_.emplace_back(widened(constant))) : nullptr};
}

PluginGraph::PluginGraph(graph::Graph graph) : graph_(std::move(graph)) {
  for (const graph::Operand& value : graph_.values) tensors_.add(tensor_view(value.shape(), value.type, value.value));
  for (graph::Node& node : graph_.nodes) {
    spell_out_window(node, graph_.call_of(node));
    List<texelnet_plugin_attribute>& attributes = attributes_.emplace_back();
    for (const auto& [name, value] : node.attributes.values) attributes.add(view_of(name, value));
    layers_.add({sizeof(texelnet_plugin_layer), node.op.c_str(), node.name.c_str(), node.inputs.size(),
                 node.inputs.data(), node.outputs.size(), node.outputs.data(), attributes.pointers.size(),
                 attributes.pointers.data()});
  }
  for (const graph::Port& port : graph_.inputs) inputs_.push_back(port.value);
  for (const graph::Port& port : graph_.outputs) outputs_.push_back(port.value);
  view_ = {sizeof view_,
           tensors_.pointers.size(),
           tensors_.pointers.data(),
           layers_.pointers.size(),
           layers_.pointers.data(),
           inputs_.size(),
           inputs_.data(),
           outputs_.size(),
           outputs_.data()};
}

texelnet_plugin_attribute PluginGraph::view_of(const std::string& name, const Attribute& value) {
  texelnet_plugin_attribute view{sizeof view, name.c_str(), 1, std::get_if<Index>(&value), std::get_if<float>(&value),
                                 nullptr,     nullptr};
  if (const auto* integers = std::get_if<Integers>(&value)) {
    view.count = integers->size();
    view.integers = integers->data();
  } else if (const auto* floats = std::get_if<std::vector<float>>(&value)) {
    view.count = floats->size();
    view.floats = floats->data();
  } else if (const auto* string = std::get_if<std::string>(&value)) {
    view.count = 0;
    view.text = string->c_str();
  } else if (const auto* tensor = std::get_if<Tensor>(&value)) {
    view.count = 0;
    if (*tensor) view.tensor = attribute_tensors_.add(tensor_view(tensor->shape(), tensor->type(), *tensor));
  }
  if (view.integers != nullptr) {
    view.floats = integers_as_floats_.emplace_back(view.integers, view.integers + view.count).data();
  }
  return view;
}

}  // namespace texelnet::backends
