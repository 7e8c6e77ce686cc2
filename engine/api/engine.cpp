#include "texelnet/engine.hpp"

#include <algorithm>
#include <chrono>

#include "api/engine_state.hpp"
#include "api/report.hpp"
#include "core/log.hpp"
#include "graph/evaluate.hpp"

namespace texelnet {
namespace {

// `values` holds a tensor for each value of the whole graph.
std::vector<Tensor> inputs_of(const backends::Subgraph& part, const std::vector<Tensor>& values) {
  std::vector<Tensor> inputs;
  for (const graph::Port& port : part.graph.inputs) inputs.push_back(values[part.whole_ids[port.value]]);
  return inputs;
}

std::vector<Tensor> run_logged(const backends::Partition& partition, const std::vector<Tensor>& inputs) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<Tensor> outputs = partition.compiled->run(inputs);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  write_log(LogTag::execution, partition.backend->name, " took ", time.count(),
            " ms, layers: ", partition.part.graph.nodes.size());
  return outputs;
}

}  // namespace

Engine::Engine(const Network& network, const Context& context, const Options& options)
    : state_(std::make_unique<State>(network, &context, options)) {}

Engine::Engine(const Network& network, const Options& options)
    : state_(std::make_unique<State>(network, nullptr, options)) {}

Engine::~Engine() = default;
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;

Engine::State& Engine::state() const {
  require(state_ != nullptr, "the engine was moved from");
  return *state_;
}

std::vector<TensorInfo> Engine::inputs() const { return state().graph.describe(state_->graph.given_inputs()); }

std::vector<TensorInfo> Engine::outputs() const { return state().outputs; }

std::vector<Tensor> Engine::run(const std::vector<Tensor>& inputs) { return state().finish(state_->run(inputs)); }

std::map<std::string, Tensor> Engine::run_by_name(const std::map<std::string, Tensor>& inputs) {
  const std::span<const graph::Port> ports = state().graph.given_inputs();
  std::vector<Tensor> ordered(ports.size());
  std::vector<bool> is_given(ports.size());
  bool uses_aliases = false;
  for (const auto& [name, tensor] : inputs) {
    const std::size_t position = position_of(name, ports, "input");
    require(!is_given[position], "the input \"", name, "\" is named twice");
    ordered[position] = tensor;
    is_given[position] = true;
    uses_aliases = uses_aliases || name != ports[position].name;
  }
  for (std::size_t i = 0; i < ports.size(); ++i) require(is_given[i], "the input \"", ports[i].name, "\" is missing");
  const std::vector<Tensor> results = run(ordered);
  const std::span<const graph::Port> outputs = state_->order.outputs();
  std::map<std::string, Tensor> named;
  for (std::size_t i = 0; i < results.size(); ++i) {
    named[outputs[i].name] = results[i];
    if (uses_aliases && !outputs[i].alias.empty()) named.try_emplace(outputs[i].alias, results[i]);
  }
  return named;
}

std::vector<Tensor> Engine::State::run(const std::vector<Tensor>& inputs) {
  std::vector<Tensor> conformed = conform_inputs(graph, inputs);
  if (graph.feedbacks.empty() || &frame_queue() != this) return run_partitions(conformed);

  const std::lock_guard lock(states_mutex);
  std::copy_backward(states.begin(), states.end(), conformed.end());
  std::vector<Tensor> results = run_partitions(conformed);
  states.clear();
  for (const graph::Feedback& feedback : graph.feedbacks)
    states.push_back(results[feedback.output].cast(feedback.initial.type()));
  return results;
}

std::vector<Tensor> Engine::State::run_partitions(const std::vector<Tensor>& conformed) const {
  std::vector<Tensor> values(graph.values.size());
  for (std::size_t i = 0; i < conformed.size(); ++i) values[graph.inputs[i].value] = conformed[i];

  std::vector<int> readers = graph.reader_counts();
  for (const backends::Partition& partition : partitions) {
    const backends::Subgraph& part = partition.part;
    const std::vector<Tensor> results = run_logged(partition, inputs_of(part, values));
    for (std::size_t i = 0; i < results.size(); ++i) values[part.whole_ids[part.graph.outputs[i].value]] = results[i];
    for (const graph::Node& node : part.graph.nodes) {
      for (int id : node.inputs) {
        if (id != graph::no_value && --readers[part.whole_ids[id]] == 0) values[part.whole_ids[id]] = {};
      }
    }
  }
  std::vector<Tensor> given;
  for (const graph::Port& port : graph.outputs) {
    given.push_back(values[port.value] ? values[port.value] : graph.values[port.value].value);
  }
  return given;
}

std::optional<std::string> Engine::verify(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> values = evaluate(state().graph, inputs, graph::Keep::everything, state_->stand_in());
  for (const backends::Partition& partition : state_->partitions) {
    // Each partition starts from the reference's values, so none is blamed for another's error.
    const backends::Subgraph& part = partition.part;
    backends::ReferenceFrame reference{
        part.graph, inputs_of(part, values), {}, state_->settings.coarser_precision(), partition.backend->name};
    for (int id : part.whole_ids) reference.values.push_back(values[id]);
    if (auto fault = partition.compiled->verify(reference)) return fault;
  }
  return std::nullopt;
}

std::string Engine::profile(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> conformed = conform_inputs(state().graph, inputs);
  const std::vector<backends::Partition>& partitions = state_->partitions;
  std::optional<Json> times = partitions.size() == 1 ? partitions[0].compiled->profile(conformed) : std::nullopt;
  if (!times) fail(ErrorCode::unsupported, "A profile needs the gl backend to run every layer");
  return std::move(times->code);
}

std::string Engine::report() const { return api::report(state().partitions, state_->tail, state_->settings).code; }

std::string Engine::precision_choice() const { return state().settings.precision_choice.to_json().code; }

}  // namespace texelnet
