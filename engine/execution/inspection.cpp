#include "execution/inspection.hpp"

#include <algorithm>
#include <set>

#include "execution/frame_order.hpp"
#include "graph/evaluate.hpp"
#include "runtime/precision_search.hpp"
#include "runtime/profile.hpp"

namespace texelnet::execution {
namespace {

using player::Datum;

// A loop offers one in each turn.
constexpr std::size_t most_samples_of_one_frame = 4;

void run_trial(Runner& runner, Workshop& workshop, const std::vector<Tensor>& inputs, Course::Observer observer) {
  std::vector<Source> sources(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) sources[i].tensor(inputs[i]);
  Frame frame(workshop);
  runner.take_sources(frame, FrameOrder(runner.graph()).arrange(sources), true);

  Course course(workshop);
  course.start(frame.checks);
  course.waits = true;
  course.observer = std::move(observer);
  Run run(course);
  run.start(runner.stage());
  for (std::size_t i = 0; i < inputs.size(); ++i) run.input(i) = frame.inputs[i];
  runner.states().hand_to(run);
  run.advance();
}

std::vector<Tensor> tensors_at(const graph::Graph& graph, std::span<const Datum> values) {
  std::vector<Tensor> tensors;
  for (const graph::Port& port : graph.inputs) {
    const Tensor tensor = on_host(values[port.value]);
    tensors.push_back(port.has_any_shape ? tensor : tensor.cast(graph.values[port.value].type));
  }
  return tensors;
}

// Runs a layer that has no reference on the backend that has it here, in fp32.
std::vector<Tensor> run_alone(const Head& head, const graph::Graph& filled, const graph::Node& node) {
  graph::Graph alone{{}, {node}, {}, {}};
  std::vector<Tensor> inputs;
  for (int& id : alone.nodes[0].inputs) {
    inputs.push_back(filled.values[id].value);
    alone.values.push_back({filled.values[id].sizes, filled.values[id].type});
    id = static_cast<int>(alone.inputs.size());
    alone.inputs.push_back({text("to ", node.name), id});
  }
  alone.values.push_back(filled.values[node.outputs[0]]);
  alone.nodes[0].outputs = {static_cast<int>(alone.inputs.size())};
  alone.outputs = {{node.name, alone.nodes[0].outputs[0]}};

  const auto has_it = [&](const backends::Partition& partition) {
    const std::vector<int>& ids = partition.part.whole_ids;
    const std::vector<graph::Node>& nodes = partition.part.graph.nodes;
    return std::any_of(nodes.begin(), nodes.end(),
                       [&](const graph::Node& own) { return ids[own.outputs[0]] == node.outputs[0]; });
  };
  const auto owner = std::find_if(head.partitions().begin(), head.partitions().end(), has_it);
  require_support(owner != head.partitions().end(), "it has no CPU reference");
  Settings exact;
  exact.names_precision = true;
  return owner->backend->compile(alone, exact)->run(inputs);
}

std::optional<std::string> verify_head(const Stage& stage, const Head& head, std::span<const Datum> data,
                                       Precision precision) {
  // The stage's own graph has the same numbers for its values, and takes any size.
  graph::Graph up_to_head = stage.graph();
  up_to_head.outputs = head.graph().outputs;
  const auto stand_in = [&](const graph::Graph& filled, const graph::Node& node) {
    return run_alone(head, filled, node);
  };
  const std::vector<Tensor> values =
      evaluate(up_to_head, tensors_at(up_to_head, data), graph::Keep::everything, stand_in);

  for (const backends::Partition& partition : head.partitions()) {
    // Each partition starts from the reference's values, so none is blamed for another's error.
    const backends::Subgraph& part = partition.part;
    backends::ReferenceFrame reference{part.graph, inputs_of(part, values), {}, precision, partition.backend->name};
    for (int id : part.whole_ids) reference.values.push_back(values[id]);
    if (auto fault = partition.compiled->verify(reference)) return fault;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> verify(Runner& runner, Workshop& workshop, const std::vector<Tensor>& inputs) {
  std::optional<std::string> fault;
  try {
    run_trial(runner, workshop, inputs,
              [&](const Stage& stage, const std::shared_ptr<Build>& build, std::span<const Datum> values) {
                if (!fault)
                  fault = verify_head(stage, build->head.value(), values, workshop.settings.coarser_precision());
              });
  } catch (const Error&) {
    if (!fault) throw;  // Otherwise it follows from the fault.
  }
  return fault;
}

Json profile(Runner& runner, Workshop& workshop, const std::vector<Tensor>& inputs) {
  runtime::Profile times;
  std::set<std::shared_ptr<Build>> timed;
  run_trial(runner, workshop, inputs,
            [&](const Stage&, const std::shared_ptr<Build>& build, std::span<const Datum> values) {
              const Head& head = build->head.value();
              require_support(head.drawn() != nullptr, "A profile needs the gl backend to run every layer");
              if (!timed.insert(build).second) return;
              head.drawn()->loaded().load(tensors_at(head.graph(), values));
              times.add(head.drawn()->loaded());
            });
  return times.to_json();
}

PrecisionChoice search_precision(const graph::Graph& network, Workshop& workshop) {
  Settings settings = workshop.settings;
  require(!settings.samples.empty(), "automatic precision needs sample inputs, and none were given");

  // Trial frames in fp32 show which plans a sample takes, and what each of them is given.
  Settings exact;
  exact.names_precision = true;
  exact.backends = "gl";
  exact.is_resizable = false;
  exact.shapes = settings.shapes;
  exact.states = settings.states;
  exact.hints = settings.hints;
  exact.limits = settings.limits;
  const gl::Device::Scope scope(workshop.gl->open());
  Workshop trials(exact, [&] { return workshop.gl->device(); });
  Runner runner(network, trials, /*may_spend_weights=*/false);

  using Samples = std::vector<std::vector<Tensor>>;
  std::vector<std::pair<std::shared_ptr<Build>, Samples>> found;
  const Samples given = std::move(settings.samples);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto note = [&](const Stage&, const std::shared_ptr<Build>& build, std::span<const Datum> values) {
      auto own = std::find_if(found.begin(), found.end(), [&](const auto& entry) { return entry.first == build; });
      if (own == found.end()) own = found.insert(own, {build, {}});
      if (!build->is_at_first_sizes() || own->second.size() >= i + most_samples_of_one_frame) return;
      own->second.push_back(tensors_at(build->head.value().graph(), values));
    };
    blaming(text("sample ", i), [&] { run_trial(runner, trials, given[i], note); });
  }
  for (const auto& [build, samples] : found) {
    settings.samples = samples;
    settings.precision_choice = runtime::search_precision(build->head.value().graph(), workshop.device(), settings);
  }
  return settings.precision_choice;
}

}  // namespace texelnet::execution
