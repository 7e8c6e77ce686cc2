#include "layers/registry.hpp"

#include "core/text.hpp"
#include "graph/graph.hpp"
#include "layer_families.hpp"

namespace texelnet {
namespace {

const layers::Registry& built_in_operators() {
  static const layers::Registry registry = [] {
    layers::Registry all;
    for (const auto add : layers::families) add(all);
    return all;
  }();
  return registry;
}

graph::LayerData built_in_layer(const std::string& op) {
  const auto found = built_in_operators().find(op);
  require_support(found != built_in_operators().end(), "texelnet has no layer called ", op);
  return {op, found->second};
}

}  // namespace

Layer::Layer(const std::string& op) : Layer(built_in_layer(op)) {}

std::vector<std::string> Layer::built_in() {
  std::vector<std::string> names;
  for (const auto& entry : built_in_operators()) names.push_back(entry.first);
  return names;
}

}  // namespace texelnet
