#pragma once

#include <algorithm>
#include <deque>
#include <string_view>

#include "texelnet/plugin.h"

namespace texelnet::test {

// A table whose backend runs chains of Neg, for a test to change and register. It lasts, as tables must.
inline texelnet_plugin& fake_plugin(const char* name) {
  static std::deque<texelnet_plugin> tables;
  texelnet_plugin& table = tables.emplace_back();
  table.size = sizeof table;
  table.major = TEXELNET_PLUGIN_MAJOR;
  table.minor = TEXELNET_PLUGIN_MINOR;
  table.name = name;
  table.supports = [](texelnet_plugin_host* host, const texelnet_plugin_graph* graph) {
    return std::string_view(graph->layers[0]->op) == "Neg" ? 0 : host->fail(host, "only Neg");
  };
  table.compile = [](texelnet_plugin_host*, const texelnet_plugin_graph* graph, void** compiled) {
    *compiled = const_cast<texelnet_plugin_graph*>(graph);
    return 0;
  };
  table.run = [](texelnet_plugin_host*, void* compiled, const void* const* inputs, void* const* outputs) {
    const auto& graph = *static_cast<const texelnet_plugin_graph*>(compiled);
    const auto* input = static_cast<const float*>(inputs[0]);
    std::transform(input, input + graph.tensors[graph.inputs[0]]->count, static_cast<float*>(outputs[0]),
                   [&](float value) { return graph.layer_count % 2 == 1 ? -value : value; });
    return 0;
  };
  table.destroy = [](void*) {};
  return table;
}

}  // namespace texelnet::test
