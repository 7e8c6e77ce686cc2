#include "runtime/pipeline.hpp"

namespace texelnet::runtime {

Pipeline::Pipeline(Player& player) : player_(player), verdicts_(player) {
  const compiler::Lowered& lowered = player.plan().lowered();
  for (std::size_t i = 0; i < lowered.inputs.size(); ++i) entrances_.emplace_back(player, i);
  for (std::size_t i = 0; i < lowered.outputs.size(); ++i) exits_.emplace_back(player, i);
}

void Pipeline::reset_state() {
  has_state_ = false;
  states_set_aside_.clear();
  verdicts_.restart_state();
}

void Pipeline::load(const std::vector<Tensor>& inputs) {
  set_states_aside();
  for (std::size_t i = 0; i < entrances_.size(); ++i) entrances_[i].upload(inputs[i]);
}

void Pipeline::set_states_aside() {
  if (!has_state_) return;
  std::vector<Tensor> states;
  for (const graph::Feedback& feedback : player_.plan().lowered().graph.feedbacks) {
    states.push_back(exits_[feedback.output].read());
  }
  states_set_aside_ = std::move(states);
  has_state_ = false;
}

std::vector<Tensor> Pipeline::run(const std::vector<Tensor>& inputs) {
  load(inputs);
  player_.draw();
  return read_outputs();
}

std::vector<Tensor> Pipeline::advance(const std::vector<Tensor>& inputs) {
  verdicts_.throw_if_unheard(true);
  verdicts_.require_sound_state();
  const std::size_t given = player_.plan().lowered().graph.given_inputs().size();
  for (std::size_t i = 0; i < given; ++i) entrances_[i].upload(inputs[i]);
  draw_frame();
  verdicts_.throw_if_failed(verdicts_.start(true));
  return read_outputs();
}

void Pipeline::draw_frame() {
  const std::vector<graph::Feedback>& feedbacks = player_.plan().lowered().graph.feedbacks;
  const std::size_t first = entrances_.size() - feedbacks.size();
  for (std::size_t i = 0; i < feedbacks.size() && !has_state_; ++i) {
    entrances_[first + i].upload(states_set_aside_.empty() ? feedbacks[i].initial : states_set_aside_[i]);
  }
  has_state_ = true;
  states_set_aside_.clear();
  player_.draw();
  for (Exit& exit : exits_) exit.held()->is_drawn = true;
  for (std::size_t i = 0; i < feedbacks.size(); ++i) entrances_[first + i].copy(exits_[feedbacks[i].output].held());
}

std::vector<Tensor> Pipeline::read_outputs() {
  std::vector<Tensor> outputs;
  for (Exit& exit : exits_) outputs.push_back(exit.read());
  return outputs;
}

void Pipeline::lend(std::size_t output, SourceData& source) const {
  source.kind = SourceData::Kind::output;
  source.tensor = Tensor();
  source.output = exits_[output].held();
  source.device = &player_.device();
}

std::size_t Pipeline::slot_of(std::size_t position) const {
  return (collected_ + position) % player_.plan().settings().frames_in_flight;
}

bool Pipeline::submit(std::span<const Source> sources, std::span<const Target> targets) {
  for (std::size_t i = 0; i < sources.size(); ++i) entrances_[i].check(Access::data(sources[i]));
  for (std::size_t i = 0; i < exits_.size(); ++i) exits_[i].check(target_of(targets, i));
  verdicts_.throw_if_unheard(false);
  verdicts_.require_sound_state();
  const bool is_polled = gives_tensors(targets);
  if (is_polled && std::ssize(in_flight_) == player_.plan().settings().frames_in_flight) return false;

  for (std::size_t i = 0; i < sources.size(); ++i) entrances_[i].load(Access::data(sources[i]));
  draw_frame();
  for (std::size_t i = 0; i < exits_.size(); ++i) exits_[i].store(target_of(targets, i), slot_of(in_flight_.size()));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (entrances_[i].needs_watching(Access::data(sources[i]))) verdicts_.watch_input(i);
  }
  Verdicts::Handle verdict = verdicts_.start(is_polled);
  if (!is_polled) return true;

  std::vector<bool> wanted;
  for (std::size_t i = 0; i < exits_.size(); ++i)
    wanted.push_back(target_of(targets, i).kind == TargetData::Kind::tensor);
  in_flight_.emplace_back(player_.device(), std::move(wanted), std::move(verdict));
  return true;
}

std::vector<Tensor> Pipeline::collect() {
  const std::vector<bool> wanted = std::move(in_flight_.front().wanted);
  const Verdicts::Handle verdict = std::move(in_flight_.front().verdict);
  const std::size_t slot = slot_of(0);
  in_flight_.pop_front();
  ++collected_;
  verdicts_.throw_if_failed(verdict);
  std::vector<Tensor> outputs(exits_.size());
  for (std::size_t i = 0; i < exits_.size(); ++i) {
    if (wanted[i]) outputs[i] = exits_[i].collect(slot);
  }
  return outputs;
}

}  // namespace texelnet::runtime
