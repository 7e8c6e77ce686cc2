#pragma once

#include <deque>
#include <vector>

#include "graph/graph.hpp"
#include "texelnet/plugin.h"

namespace texelnet::backends {

// A graph as a plugin sees it, and the memory behind that view.
class PluginGraph {
 public:
  explicit PluginGraph(graph::Graph graph);
  PluginGraph(const PluginGraph&) = delete;
  PluginGraph& operator=(const PluginGraph&) = delete;

  const graph::Graph& graph() const { return graph_; }
  const texelnet_plugin_graph* view() const { return &view_; }

 private:
  // Structs that stay where they are, and an array of pointers to them.
  template <class Item>
  struct List {
    const Item* add(const Item& item) { return pointers.emplace_back(&items.emplace_back(item)); }

    std::deque<Item> items;
    std::vector<const Item*> pointers;
  };

  texelnet_plugin_tensor tensor_view(const Shape& shape, DataType type, const Tensor& constant);
  texelnet_plugin_attribute view_of(const std::string& name, const Attribute& value);

  graph::Graph graph_;
  std::deque<Shape> shapes_;
  std::vector<Tensor> constants_;
  List<texelnet_plugin_tensor> tensors_;
  List<texelnet_plugin_tensor> attribute_tensors_;
  List<texelnet_plugin_layer> layers_;
  std::deque<List<texelnet_plugin_attribute>> attributes_;  // For each layer.
  std::deque<std::vector<float>> integers_as_floats_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  texelnet_plugin_graph view_;
};

// A tensor as the float32 or int64 that plugins see.
Tensor widened(const Tensor& tensor);

// Where such a tensor's elements are. It is never null, even for an empty one.
const void* elements_of(const Tensor& wide);

}  // namespace texelnet::backends
