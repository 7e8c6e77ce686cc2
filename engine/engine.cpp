#include "texelnet/engine.hpp"

#include "core/text.hpp"
#include "engine_state.hpp"
#include "graph/resolve.hpp"
#include "runtime/report.hpp"
#include "runtime/verify.hpp"

namespace texelnet {

Engine::State::State(graph::Graph resolved, std::shared_ptr<gl::Device> on, const Settings& settings)
    : graph(std::move(resolved)), device(std::move(on)), plan(graph, device->driver().capabilities, settings) {
  const gl::Device::Scope scope(*device);
  executor.emplace(plan, *device).finish_building();
}

Engine::State::~State() {
  try {
    const gl::Device::Scope scope(*device);
    executor.reset();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device deletes the objects when it next can.
  }
}

Engine::Engine(const Network& network, const Context& context, const Options& options) {
  require(context.device_ != nullptr, "the context was moved from");
  const Settings settings = options.settings_ ? *options.settings_ : Settings();
  state_ = std::make_unique<State>(graph::resolve(graph::Access::graph(network), settings.shapes), context.device_,
                                   settings);
}

Engine::~Engine() = default;
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;

Engine::State& Engine::state() const {
  require(state_ != nullptr, "the engine was moved from");
  return *state_;
}

std::vector<TensorInfo> Engine::inputs() const { return state().graph.describe(state().graph.inputs); }

std::vector<TensorInfo> Engine::outputs() const { return state().graph.describe(state().graph.outputs); }

std::vector<Tensor> Engine::run(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> conformed = conform_inputs(state().graph, inputs);
  const gl::Device::Scope scope(*state_->device);
  return state_->executor->run(conformed);
}

std::optional<std::string> Engine::verify(const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> conformed = conform_inputs(state().graph, inputs);
  const std::vector<Tensor> expected = evaluate(state_->graph, conformed);
  const gl::Device::Scope scope(*state_->device);
  return runtime::verify(state_->plan, *state_->executor, conformed, expected);
}

std::string Engine::report() const { return runtime::report(state().plan).code; }

}  // namespace texelnet
