#include "layers/registry.hpp"

#include "core/text.hpp"
#include "graph/graph.hpp"

namespace texelnet {
namespace {

const layers::Registry& built_in_operators() {
  static const layers::Registry registry = [] {
    using namespace layers;
    Registry all;
    for (const auto add :
         {add_activations, add_arithmetic, add_constant_operators, add_conv_transpose, add_convolutions,
          add_grid_sample, add_concat, add_matrix_products, add_normalizations, add_pools, add_reductions,
          add_rearrangements, add_reshapes, add_resize, add_slices, add_softmax}) {
      add(all);
    }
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
