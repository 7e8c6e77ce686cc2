// The part of Engine that does not wait.

#include "engine_state.hpp"
#include "graph/evaluate.hpp"

namespace texelnet {
namespace {

gl::Entry frame_entry(const Settings& settings) {
  return settings.restore_state ? gl::Entry::restoring : gl::Entry::replacing;
}

}  // namespace

bool Engine::State::submit(std::span<const Source> sources, std::span<const Target> targets) {
  require_input_count(graph, sources.size());
  require(targets.empty() || targets.size() == graph.outputs.size(), "the network has ", graph.outputs.size(),
          graph.outputs.size() == 1 ? " output" : " outputs", ", not ", targets.size());
  runtime::GlPartition* whole = whole_gl();
  if (whole == nullptr) return run_at_once(sources, targets);
  const gl::Device::Scope scope(*whole->device, frame_entry(settings));
  if (!whole->ready()) return false;
  if (!pipeline) pipeline = std::make_unique<frames::Pipeline>(whole->plan, *whole->executor, *whole->device);
  return pipeline->submit(sources, targets);
}

bool Engine::State::run_at_once(std::span<const Source> sources, std::span<const Target> targets) {
  std::vector<Tensor> inputs;
  for (const Source& source : sources) {
    const frames::SourceData& data = frames::Access::data(source);
    if (data.is_texture() || !data.planes().empty()) require_whole_gl("a picture as a source");
    inputs.push_back(data.tensor);
  }
  for (const Target& target : targets) {
    if (frames::Access::data(target).is_picture()) require_whole_gl("a picture as a target");
  }
  const std::lock_guard lock(finished_mutex);
  if (std::ssize(finished) == settings.frames_in_flight) return false;
  std::vector<Tensor> outputs = run(inputs);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (frames::Access::data(targets[i]).kind == frames::TargetData::Kind::nowhere) outputs[i] = Tensor();
  }
  if (frames::gives_tensors(targets)) finished.push_back(std::move(outputs));
  return true;
}

std::optional<std::vector<Tensor>> Engine::State::take(bool waits) {
  if (runtime::GlPartition* whole = whole_gl()) {
    const gl::Device::Scope looking(*whole->device, gl::Entry::looking);
    if (!pipeline || pipeline->is_empty() || !(waits || pipeline->has_finished())) return std::nullopt;
    const gl::Device::Scope reading(*whole->device, frame_entry(settings));
    return pipeline->collect();
  }
  const std::lock_guard lock(finished_mutex);
  if (finished.empty()) return std::nullopt;
  std::vector<Tensor> outputs = std::move(finished.front());
  finished.pop_front();
  return outputs;
}

bool Engine::ready() {
  runtime::GlPartition* whole = state().whole_gl();
  return whole == nullptr || whole->ready();
}

bool Engine::submit(const std::vector<Source>& sources, const std::vector<Target>& targets) {
  return state().submit(sources, targets);
}

bool Engine::submit(const Source& source, const Target& target) {
  // A default target suits any number of outputs.
  const bool is_tensor = frames::Access::data(target).kind == frames::TargetData::Kind::tensor;
  return state().submit({&source, 1}, {&target, is_tensor ? 0U : 1U});
}

std::optional<std::vector<Tensor>> Engine::poll() { return state().take(false); }

std::vector<Tensor> Engine::wait() {
  std::optional<std::vector<Tensor>> outputs = state().take(true);
  if (!outputs) fail(ErrorCode::invalid_argument, "there is no frame to wait for");
  return std::move(*outputs);
}

}  // namespace texelnet
