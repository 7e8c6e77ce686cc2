#include "texelnet/engine.hpp"

#include "api/hidden.hpp"
#include "execution/executor.hpp"

namespace texelnet {

// Sources refer to the executor, and must be able to tell when it is gone.
struct TEXELNET_HIDDEN Engine::State {
  State(const Network& network, const Context* context, const Options& options) {
    require(context == nullptr || context->device_ != nullptr, "the context was moved from");
    const auto device = [given = context != nullptr ? context->device_ : nullptr] {
      return given ? given : Context::headless().device_;
    };
    executor = std::make_shared<execution::Executor>(graph::Access::graph(network),
                                                     options.settings_ ? *options.settings_ : Settings(), device);
  }

  execution::Executor* operator->() const { return executor.get(); }

  std::shared_ptr<execution::Executor> executor;
};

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

std::vector<TensorInfo> Engine::inputs() const { return state()->inputs(); }
std::vector<TensorInfo> Engine::outputs() const { return state()->outputs(); }

std::vector<Tensor> Engine::run(const std::vector<Tensor>& inputs) {
  std::vector<Source> sources(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) sources[i].tensor(inputs[i]);
  return state()->run(sources);
}

std::map<std::string, Tensor> Engine::run_by_name(const std::map<std::string, Tensor>& inputs) {
  const graph::Graph& graph = state()->graph();
  std::vector<Source> sources;
  bool uses_aliases = false;
  for (const auto& [name, tensor] : inputs) {
    sources.emplace_back().name(name).tensor(tensor);
    uses_aliases = uses_aliases || name != graph.inputs[position_of(name, graph.inputs, "input")].name;
  }
  const std::vector<Tensor> results = state()->run(sources);
  std::map<std::string, Tensor> named;
  for (std::size_t i = 0; i < results.size(); ++i) {
    named[graph.outputs[i].name] = results[i];
    if (uses_aliases && !graph.outputs[i].alias.empty()) named.try_emplace(graph.outputs[i].alias, results[i]);
  }
  return named;
}

std::vector<Tensor> Engine::run_frame(const std::vector<Source>& sources, const std::vector<Target>& targets) {
  return state()->run(sources, targets);
}

void Engine::reset_state() { state()->reset_state(); }
Tensor Engine::read_state(const std::string& input) { return state()->read_state(input); }
Tensor Engine::read_output(const std::string& output) { return state()->read_output(output); }

void Engine::write_state(const std::string& input, const Tensor& value) { state()->write_state(input, value); }
void Engine::truncate_state(std::int64_t length) { state()->truncate_state(length); }

bool Engine::ready() { return state()->ready(); }

bool Engine::submit(const std::vector<Source>& sources, const std::vector<Target>& targets) {
  return state()->submit(sources, targets);
}

bool Engine::submit(const Source& source, const Target& target) {
  // A default target suits any number of outputs.
  const player::TargetData& data = player::Access::data(target);
  const std::size_t targets = data.kind == player::TargetData::Kind::tensor && data.output.empty() ? 0 : 1;
  return state()->submit({&source, 1}, {&target, targets});
}

std::optional<std::vector<Tensor>> Engine::poll() { return state()->take(false); }

std::vector<Tensor> Engine::wait() {
  std::optional<std::vector<Tensor>> outputs = state()->take(true);
  if (!outputs) fail(ErrorCode::invalid_argument, "there is no frame to wait for");
  return std::move(*outputs);
}

std::optional<std::string> Engine::verify(const std::vector<Tensor>& inputs) { return state()->verify(inputs); }
std::string Engine::profile(const std::vector<Tensor>& inputs) { return state()->profile(inputs).code; }
std::string Engine::report() const { return state()->report().code; }
std::string Engine::precision_choice() const { return state()->settings().precision_choice.to_json().code; }

Source& Source::output(const Engine& engine, const std::string& name) {
  const std::shared_ptr<execution::Executor>& lender = engine.state().executor;
  const std::size_t position = position_of(name, lender->graph().outputs, "output");
  lender->require_lendable(position);
  data_->kind = player::SourceData::Kind::output;
  data_->tensor = Tensor();
  data_->lender = lender;
  data_->output = position;
  data_->output_name = name;
  data_->kept = nullptr;
  return *this;
}

Source& Source::kept_output(const Engine& engine, const std::string& name) {
  execution::Executor& lender = *engine.state().executor;
  std::shared_ptr<const player::Datum> kept = lender.keep(position_of(name, lender.graph().outputs, "output"));
  output(engine, name);
  data_->kept = std::move(kept);
  return *this;
}

Tensor Source::read() const {
  require(data_->kept != nullptr, "the source is no kept output");
  const std::shared_ptr<player::Lender> lender = data_->lender.lock();
  require(lender != nullptr, "the engine of the output \"", data_->output_name, "\" has been destroyed");
  return static_cast<execution::Executor&>(*lender).read(*data_->kept);
}

}  // namespace texelnet
