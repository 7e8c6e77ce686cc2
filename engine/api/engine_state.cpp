#include "api/engine_state.hpp"

#include <algorithm>
#include <set>

#include "backends/catalogue.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "graph/feedback.hpp"
#include "runtime/gl_backend.hpp"

namespace texelnet {
namespace {

using backends::Partition;

std::vector<Partition> partition_among(const std::shared_ptr<backends::Backend>& gl, const graph::Graph& graph,
                                       const Settings& settings) {
  std::vector<std::shared_ptr<backends::Backend>> listed;
  for (const std::string& name : backends::preferred_backends(settings)) {
    listed.push_back(name == gl->name ? gl : backends::find_backend(name));
  }
  std::vector<Partition> partitions;
  if (listed == std::vector{gl}) {
    partitions.push_back({gl, {}, std::vector<std::string>(graph.nodes.size(), "first choice")});
  } else {
    partitions = backends::partition(graph, listed, settings);
  }
  if (partitions.size() == 1 && partitions[0].backend == gl) partitions[0].part = backends::Subgraph::all_of(graph);
  return partitions;
}

// Settings whose progress runs over one of `count` equal steps.
Settings for_step(Settings settings, std::size_t step, std::size_t count) {
  if (!settings.progress) return settings;
  settings.progress = [=, whole = settings.progress](double done) { whole((step + done) / count); };
  return settings;
}

// Against the network as it was given, since resolving drops layers.
void require_chosen_names(const graph::Graph& network, const PrecisionChoice& choice) {
  if (choice.empty()) return;
  std::set<std::string> names;
  for (const graph::Port& port : network.inputs) names.insert(printable(port.name));
  for (const graph::Node& node : network.nodes) {
    for (const std::string& name : node.tensor_names) names.insert(printable(name));
  }
  for (const std::set<std::string>* chosen : {&choice.tensors, &choice.weights}) {
    for (const std::string& name : *chosen) {
      require(names.count(name) != 0, "the precision choice names \"", name,
              "\", but this network computes no such tensor. It may have been made for another");
    }
  }
}

// A choice cannot name what passes between backends, so all of that keeps 32 bits.
Settings with_raised_inputs(Settings settings, const graph::Graph& part) {
  if (settings.precision_choice.empty()) return settings;
  for (const graph::Port& port : part.inputs) settings.precision_choice.tensors.insert(printable(port.name));
  return settings;
}

}  // namespace

Engine::State::State(const Network& network, const Context* context, const Options& options) try
    : settings(options.settings_ ? *options.settings_ : Settings()),
      graph(graph::resolve_with_states(graph::Access::graph(network), settings)) {
  write_log(LogTag::model, graph.nodes.size(), " layers are left after folding constants");
  require(context == nullptr || context->device_ != nullptr, "the context was moved from");
  const auto device = [given = context != nullptr ? context->device_ : nullptr] {
    return given ? given : Context::headless().device_;
  };
  const auto gl = std::make_shared<runtime::GlBackend>(device);
  require_chosen_names(graph::Access::graph(network), settings.precision_choice);
  if (settings.precision == Precision::automatic) {
    require(!settings.samples.empty(), "automatic precision needs sample inputs, and none were given");
    settings.precision_choice = gl->search_precision(graph, settings);
  }
  settings.samples.clear();

  partitions = partition_among(gl, graph, settings);

  for (std::size_t i = 0; i < partitions.size(); ++i) {
    Partition& partition = partitions[i];
    write_log(LogTag::backend, "partition ", i, " on ", partition.backend->name,
              ", layers: ", partition.part.graph.nodes.size());
    const Settings own = partitions.size() == 1 ? settings : with_raised_inputs(settings, partition.part.graph);
    partition.compiled = partition.backend->compile(partition.part.graph, for_step(own, i, partitions.size()));
    if (partitions.size() > 1 || settings.wait_for_build) partition.compiled->finish_building();
  }
} catch (const std::bad_alloc&) {
  fail(ErrorCode::out_of_memory, "there is too little memory to build the engine");
}

graph::StandIn Engine::State::stand_in() const {
  return [this](const graph::Graph& filled, const graph::Node& node) {
    graph::Graph alone{{}, {node}, {}, {}};
    std::vector<Tensor> inputs;
    for (int& id : alone.nodes[0].inputs) {
      inputs.push_back(filled.values[id].value);
      alone.values.push_back({filled.values[id].shape, filled.values[id].type});
      id = static_cast<int>(alone.inputs.size());
      alone.inputs.push_back({text("to ", node.name), id});
    }
    alone.values.push_back(filled.values[node.outputs[0]]);
    alone.nodes[0].outputs = {static_cast<int>(alone.inputs.size())};
    alone.outputs = {{node.name, alone.nodes[0].outputs[0]}};

    const auto has_it = [&](const Partition& partition) {
      const std::vector<int>& ids = partition.part.whole_ids;
      const std::vector<graph::Node>& nodes = partition.part.graph.nodes;
      return std::any_of(nodes.begin(), nodes.end(),
                         [&](const graph::Node& own) { return ids[own.outputs[0]] == node.outputs[0]; });
    };
    Settings exact;
    exact.names_precision = true;
    return std::find_if(partitions.begin(), partitions.end(), has_it)->backend->compile(alone, exact)->run(inputs);
  };
}

}  // namespace texelnet
