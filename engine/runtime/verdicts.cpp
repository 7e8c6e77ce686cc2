#include "runtime/verdicts.hpp"

#include <algorithm>
#include <utility>

#include "runtime/input_checks.hpp"

namespace texelnet::runtime {
namespace {

constexpr const char* spoiled_state = "the state comes from a frame that failed: reset it";

}  // namespace

struct Verdicts::Verdict {
  Verdict(gl::Device& device, std::vector<Reading> started, std::uint64_t start, bool awaited)
      : fence(device), readings(std::move(started)), state_start(start), is_awaited(awaited) {}

  gl::Fence fence;
  std::vector<Reading> readings;
  std::uint64_t state_start;
  bool is_awaited;
  bool is_settled = false;
  std::optional<Error> error;
};

Verdicts::Verdicts(Player& player) : player_(player) {}

Readback& Verdicts::readback_of(std::size_t input) {
  const compiler::Lowered& lowered = player_.plan().lowered();
  const ir::Term* term = input == of_layers ? lowered.guards.verdicts : lowered.inputs[input];
  return readbacks_.try_emplace(input, player_, *term).first->second;
}

Verdicts::Handle Verdicts::start(bool is_awaited) {
  if (player_.plan().lowered().guards.verdicts != nullptr) watched_.push_back(of_layers);
  // A frame with no checks of its own can still read the state of one that fails.
  if (watched_.empty() && (open_.empty() || player_.plan().lowered().graph.feedbacks.empty())) return nullptr;
  std::vector<Reading> readings;
  for (const std::size_t input : std::exchange(watched_, {})) {
    if (spare_buffers_.empty()) {
      spare_buffers_.push_back(
          std::make_unique<gl::PixelBuffer>(player_.device(), gl::PixelBuffer::Direction::download));
    }
    readings.push_back({input, std::move(spare_buffers_.back())});
    spare_buffers_.pop_back();
    readings.back().buffer->reserve(readback_of(input).bytes());
    readback_of(input).start(*readings.back().buffer);
  }
  return open_.emplace_back(
      std::make_shared<Verdict>(player_.device(), std::move(readings), state_starts_, is_awaited));
}

void Verdicts::judge(const Reading& reading) {
  const compiler::Lowered& lowered = player_.plan().lowered();
  const Tensor values = readback_of(reading.input).finish(*reading.buffer);
  if (reading.input != of_layers) return check_values(lowered, reading.input, values);
  // The first is the cause, and the others may follow from it.
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values.floats()[i] != 0) fail(lowered.guards.failures[i].code, lowered.guards.failures[i].message);
  }
}

void Verdicts::settle_oldest() {
  const Handle verdict = std::move(open_.front());
  open_.pop_front();
  verdict->is_settled = true;
  try {
    require(spoiled_start_ != verdict->state_start, spoiled_state);
    for (const Reading& reading : verdict->readings) judge(reading);
  } catch (const Error& error) {
    verdict->error = error;
    if (!player_.plan().lowered().graph.feedbacks.empty()) spoiled_start_ = verdict->state_start;
    if (!verdict->is_awaited && !unheard_)
      unheard_.emplace(error.code(), text("an earlier frame failed: ", error.what()));
  }
  for (Reading& reading : verdict->readings) spare_buffers_.push_back(std::move(reading.buffer));
}

void Verdicts::throw_if_failed(const Handle& verdict) {
  if (!verdict) return;
  while (!verdict->is_settled) settle_oldest();
  if (const std::optional<Error>& error = verdict->error) throw Error(*error);
}

bool Verdicts::has_news(bool waits) const {
  return unheard_ || (!open_.empty() && (waits || open_.front()->fence.passed()));
}

void Verdicts::throw_if_unheard(bool waits) {
  while (!open_.empty() && (waits || open_.front()->fence.passed())) settle_oldest();
  if (const std::optional<Error> error = std::exchange(unheard_, std::nullopt)) throw Error(*error);
}

void Verdicts::require_sound_state() const { require(spoiled_start_ != state_starts_, spoiled_state); }

}  // namespace texelnet::runtime
