#include "frames/pipeline.hpp"

#include <algorithm>

namespace texelnet::frames {

const TargetData& target_of(std::span<const Target> targets, std::size_t output) {
  static constexpr TargetData tensor;
  return targets.empty() ? tensor : Access::data(targets[output]);
}

bool gives_tensors(std::span<const Target> targets) {
  const auto is_tensor = [](const Target& target) { return Access::data(target).kind == TargetData::Kind::tensor; };
  return targets.empty() || std::any_of(targets.begin(), targets.end(), is_tensor);
}

Pipeline::Pipeline(const runtime::Plan& plan, runtime::Executor& executor, gl::Device& device)
    : stage_{plan, executor, device} {
  for (std::size_t i = 0; i < plan.lowered.inputs.size(); ++i) entrances_.emplace_back(stage_, i);
  for (std::size_t i = 0; i < plan.lowered.outputs.size(); ++i) exits_.emplace_back(stage_, i);
}

std::size_t Pipeline::slot_of(std::size_t position) const {
  return (collected_ + position) % stage_.plan.settings.frames_in_flight;
}

bool Pipeline::submit(std::span<const Source> sources, std::span<const Target> targets) {
  for (std::size_t i = 0; i < entrances_.size(); ++i) entrances_[i].check(Access::data(sources[i]));
  for (std::size_t i = 0; i < exits_.size(); ++i) exits_[i].check(target_of(targets, i));
  const bool is_polled = gives_tensors(targets);
  if (is_polled && std::ssize(in_flight_) == stage_.plan.settings.frames_in_flight) return false;

  for (std::size_t i = 0; i < entrances_.size(); ++i) entrances_[i].load(Access::data(sources[i]));
  stage_.executor.draw();
  for (std::size_t i = 0; i < exits_.size(); ++i) exits_[i].store(target_of(targets, i), slot_of(in_flight_.size()));
  if (!is_polled) return true;

  std::vector<bool> wanted;
  for (std::size_t i = 0; i < exits_.size(); ++i)
    wanted.push_back(target_of(targets, i).kind == TargetData::Kind::tensor);
  in_flight_.emplace_back(stage_.device, std::move(wanted));
  return true;
}

std::vector<Tensor> Pipeline::collect() {
  const std::vector<bool> wanted = std::move(in_flight_.front().wanted);
  const std::size_t slot = slot_of(0);
  in_flight_.pop_front();
  ++collected_;
  std::vector<Tensor> outputs(exits_.size());
  for (std::size_t i = 0; i < exits_.size(); ++i) {
    if (wanted[i]) outputs[i] = exits_[i].collect(slot);
  }
  return outputs;
}

}  // namespace texelnet::frames
