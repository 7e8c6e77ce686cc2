#include "texelnet/engine.hpp"

#include <chrono>

#include "core/log.hpp"
#include "engine_state.hpp"
#include "graph/evaluate.hpp"
#include "runtime/profile.hpp"
#include "runtime/report.hpp"
#include "runtime/verify.hpp"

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

// Each partition starts from the reference's values, so none is blamed for another's error.
std::optional<std::string> verify_partition(const backends::Partition& partition, const std::vector<Tensor>& values,
                                            Precision precision) {
  const std::vector<Tensor> inputs = inputs_of(partition.part, values);
  std::vector<Tensor> expected;
  for (int id : partition.part.whole_ids) expected.push_back(values[id]);
  if (auto* drawn = dynamic_cast<runtime::GlPartition*>(partition.compiled.get())) {
    const gl::Device::Scope scope(*drawn->device);
    drawn->finish_building();
    return runtime::verify(drawn->plan, *drawn->executor, inputs, expected);
  }
  const std::vector<Tensor> outputs = partition.compiled->run(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const graph::Port& port = partition.part.graph.outputs[i];
    if (const auto fault = runtime::departure(outputs[i], expected[port.value], precision)) {
      return text(port.name, ", or a layer before it on the backend \"", partition.backend->name, "\", ", *fault);
    }
  }
  return std::nullopt;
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

std::vector<TensorInfo> Engine::inputs() const { return state().graph.describe(state().graph.inputs); }

std::vector<TensorInfo> Engine::outputs() const { return state().graph.describe(state().graph.outputs); }

std::vector<Tensor> Engine::run(const std::vector<Tensor>& inputs) { return state().run(inputs); }

std::vector<Tensor> Engine::State::run(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> conformed = conform_inputs(graph, inputs);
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
  std::vector<Tensor> outputs;
  for (const graph::Port& port : graph.outputs) {
    outputs.push_back(values[port.value] ? values[port.value] : graph.values[port.value].value);
  }
  return outputs;
}

std::optional<std::string> Engine::verify(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> values = evaluate(state().graph, inputs);
  for (const backends::Partition& partition : state_->partitions) {
    if (auto fault = verify_partition(partition, values, state_->settings.precision)) return fault;
  }
  return std::nullopt;
}

std::string Engine::profile(const std::vector<Tensor>& inputs) {
  runtime::GlPartition& drawn = state().require_whole_gl("A profile");
  const gl::Device::Scope scope(*drawn.device);
  drawn.finish_building();
  drawn.executor->upload(conform_inputs(state_->graph, inputs));
  return runtime::profile(drawn.plan, *drawn.executor, *drawn.device).code;
}

std::string Engine::report() const { return runtime::report(state().partitions, state().settings).code; }

}  // namespace texelnet
