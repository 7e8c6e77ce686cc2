#include "execution/head.hpp"

#include <chrono>

#include "backends/catalogue.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "graph/resolve.hpp"

namespace texelnet::execution {
namespace {

using backends::Partition;

std::vector<Partition> partition_among(const Workshop& workshop, graph::Graph& graph, const Settings& settings) {
  std::vector<Partition> partitions;
  if (workshop.lists_only_gl() || (workshop.listed[0] == workshop.gl && !workshop.gl->refusal(graph, settings))) {
    partitions.push_back({workshop.gl, {}, std::vector<std::string>(graph.nodes.size(), "first choice")});
  } else {
    pin_sizes(graph);
    partitions = backends::partition(graph, workshop.listed, settings);
  }
  if (partitions.size() == 1 && partitions[0].backend == workshop.gl)
    partitions[0].part = backends::Subgraph::all_of(graph);
  return partitions;
}

// Settings whose progress runs over one of `count` equal steps.
Settings for_step(Settings settings, std::size_t step, std::size_t count) {
  if (!settings.progress) return settings;
  settings.progress = [=, whole = settings.progress](double done) { whole((step + done) / count); };
  return settings;
}

// A choice cannot name what passes between backends, so all of that keeps 32 bits.
Settings with_raised_inputs(Settings settings, const graph::Graph& part) {
  if (settings.precision_choice.empty()) return settings;
  for (const graph::Port& port : part.inputs) settings.precision_choice.tensors.insert(printable(port.name));
  return settings;
}

std::vector<Tensor> run_logged(const Partition& partition, const std::vector<Tensor>& inputs) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<Tensor> outputs = partition.compiled->run(inputs);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  write_log(LogTag::execution, partition.backend->name, " took ", time.count(),
            " ms, layers: ", partition.part.graph.nodes.size());
  return outputs;
}

}  // namespace

Workshop::Workshop(Settings given, runtime::GlBackend::DeviceSource source)
    : settings(std::move(given)), gl(std::make_shared<runtime::GlBackend>(std::move(source))) {
  for (const std::string& name : backends::preferred_backends(settings)) {
    listed.push_back(name == gl->name ? gl : backends::find_backend(name));
  }
}

player::BoundaryProgram& Workshop::program_for(const plan::Crossing& crossing) {
  if (!boundary) boundary.emplace(device(), settings);
  return boundary->program_for(crossing);
}

Head::Head(graph::Graph graph, Workshop& workshop, const Settings& settings)
    : graph_(std::move(graph)), workshop_(workshop) {
  write_log(LogTag::model, graph_.nodes.size(), " layers are left after folding constants");
  partitions_ = partition_among(workshop, graph_, settings);
  const bool is_drawn = partitions_.size() == 1 && partitions_[0].backend == workshop.gl;
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    Partition& partition = partitions_[i];
    write_log(LogTag::backend, "partition ", i, " on ", partition.backend->name,
              ", layers: ", partition.part.graph.nodes.size());
    const Settings own = partitions_.size() == 1 ? settings : with_raised_inputs(settings, partition.part.graph);
    partition.compiled = partition.backend->compile(partition.part.graph, for_step(own, i, partitions_.size()));
    if (!is_drawn) partition.compiled->finish_building();
  }
  if (is_drawn) drawn_ = static_cast<runtime::GlPartition*>(partitions_[0].compiled.get());
  ++workshop.builds;
}

void Head::finish_building() const {
  if (drawn_ != nullptr) drawn_->finish_building();
}

void Head::bind(const Numbers& numbers) const {
  if (drawn_ != nullptr) drawn_->loaded().player().bind(numbers);
}

void Head::load_input(std::size_t position, const player::Datum& input, player::Checks& checks) const {
  player::Entrance& entrance = drawn_->loaded().entrance(position);
  const std::optional<plan::Crossing> crossing = entrance.crossing_for(input);
  entrance.load(input, crossing ? &workshop_.program_for(*crossing) : nullptr, checks);
}

void Head::load(std::span<player::Datum> values, player::Checks& checks) const {
  if (drawn_ == nullptr) return run_partitions(values);

  for (std::size_t i = 0; i < graph_.inputs.size(); ++i) load_input(i, values[graph_.inputs[i].value], checks);
  for (std::size_t i = 0; i < graph_.outputs.size(); ++i)
    values[graph_.outputs[i].value] = {.held = {drawn_->loaded().player().output(i)}};
}

void Head::draw(std::span<player::Datum> values, player::Checks& checks) const {
  if (drawn_ == nullptr) return;
  write_log(LogTag::execution, "gl draws layers: ", graph_.nodes.size());
  drawn_->draw(checks);
  const player::Player& player = drawn_->loaded().player();
  for (std::size_t i = 0; i < graph_.outputs.size(); ++i)
    values[graph_.outputs[i].value].held = player.held(player.output(i));

  // A state is loaded for the next frame now, so that even the second frame compiles nothing.
  for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
    const graph::Port& port = graph_.inputs[i];
    if (!port.is_fed() || port.is_inner) continue;
    const player::Datum& next = values[graph_.outputs[port.fed_by].value];
    if (next.shape() == player.input(i)->shape && !player.input(i)->form().keeps_pitch) load_input(i, next, checks);
  }
}

void Head::run_partitions(std::span<player::Datum> data) const {
  std::vector<Tensor> values(graph_.values.size());
  for (const graph::Port& port : graph_.inputs) {
    require_support(data[port.value].picture == nullptr,
                    "a picture as a source needs the gl backend to run every layer");
    values[port.value] = on_host(data[port.value]).cast(graph_.values[port.value].type);
  }
  std::vector<int> readers = graph_.reader_counts();
  for (const Partition& partition : partitions_) {
    const backends::Subgraph& part = partition.part;
    const std::vector<Tensor> results = run_logged(partition, inputs_of(part, values));
    for (std::size_t i = 0; i < results.size(); ++i) values[part.whole_ids[part.graph.outputs[i].value]] = results[i];
    for (const graph::Node& node : part.graph.nodes) {
      for (int id : node.inputs) {
        if (id != graph::no_value && --readers[part.whole_ids[id]] == 0) values[part.whole_ids[id]] = {};
      }
    }
  }
  for (const graph::Port& port : graph_.outputs) data[port.value] = {values[port.value]};
}

std::vector<Tensor> inputs_of(const backends::Subgraph& part, const std::vector<Tensor>& values) {
  std::vector<Tensor> inputs;
  for (const graph::Port& port : part.graph.inputs) inputs.push_back(values[part.whole_ids[port.value]]);
  return inputs;
}

}  // namespace texelnet::execution
