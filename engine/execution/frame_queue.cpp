#include "execution/frame_queue.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace texelnet::execution {
namespace {

using Phase = Frame::Phase;

bool is_polled(const std::unique_ptr<Frame>& frame) { return frame->is_polled(); }

template <class Test>
bool has_picture(const Frame& frame, const Test& test) {
  return std::any_of(frame.inputs.begin(), frame.inputs.end(), [&](const player::Datum& input) {
    return input.picture != nullptr && test(input.picture->source);
  });
}

}  // namespace

std::unique_ptr<Frame> FrameQueue::new_frame() {
  return spare_ ? std::move(spare_) : std::make_unique<Frame>(workshop_);
}

bool FrameQueue::fill(Frame& frame, std::span<const Source> sources, std::span<const Target> targets, bool waits) {
  if (!runner_.take_sources(frame, order_.arrange(sources), waits)) return false;
  const std::span<const player::TargetData* const> ordered = order_.arrange(targets);
  frame.targets.resize(ordered.size());
  for (std::size_t i = 0; i < ordered.size(); ++i) frame.targets[i] = *ordered[i];
  return true;
}

std::vector<Tensor> FrameQueue::run(std::span<const Source> sources, std::span<const Target> targets) {
  Frame frame(workshop_);
  fill(frame, sources, targets, true);
  finish();
  throw_if_unheard();
  runner_.advance(frame, true, true);
  judge(frame);
  if (frame.error) throw Error(*frame.error);
  return frame.is_polled() ? frame.collect() : std::vector<Tensor>(frame.targets.size());
}

bool FrameQueue::submit(std::span<const Source> sources, std::span<const Target> targets) {
  if (!runner_.course().is_built()) return false;
  std::unique_ptr<Frame> frame = new_frame();
  if (!fill(*frame, sources, targets, may_block())) return false;

  // Later GL calls are to see the results of a frame that is never polled.
  const bool waits = !frame->is_polled() && may_block();
  const bool is_next = advance(waits);
  judge_first(0);
  throw_if_unheard();
  runner_.states().require_sound(runner_.states().era());

  const auto is_undrawn = [](const std::unique_ptr<Frame>& other) { return other->phase < Phase::drawn; };
  const auto waiting = frame->is_polled() ? std::count_if(frames_.begin(), frames_.end(), is_polled)
                                          : std::count_if(frames_.begin(), frames_.end(), is_undrawn);
  if (waiting >= workshop_.settings.frames_in_flight) return false;

  // A texture must be read now or never, and pixels must be read now or copied.
  if (!is_next && has_picture(*frame, std::mem_fn(&player::SourceData::is_texture))) return false;
  if (!is_next) frame->keep_pixels();
  const bool has_pictures = has_picture(*frame, [](const player::SourceData&) { return true; });
  if (is_next && !runner_.advance(*frame, false) && has_pictures && !runner_.course().has_drawn) {
    runner_.abandon();
    return false;
  }
  if (waits && frame->phase < Phase::drawn) runner_.advance(*frame, true);

  if (frame->phase < Phase::drawn || frame->is_outstanding()) {
    frames_.push_back(std::move(frame));
  } else {
    spare_ = std::move(frame);
  }
  return true;
}

bool FrameQueue::advance_first(std::size_t awaited) {
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    Frame& frame = *frames_[i];
    try {
      if (frame.phase < Phase::drawn && !runner_.advance(frame, i < awaited)) return false;
    } catch (const Error& error) {
      frame.error = error;
      frame.phase = Phase::drawn;
    }
  }
  return true;
}

void FrameQueue::judge(Frame& frame) {
  frame.phase = Phase::judged;
  if (frame.error) return;
  try {
    runner_.states().require_sound(frame.era);
    frame.checks.judge();
  } catch (const Error& error) {
    frame.error = error;
    runner_.states().spoil(frame.era);
  }
}

void FrameQueue::judge_first(std::size_t awaited) {
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    Frame& frame = *frames_[i];
    if (frame.phase == Phase::judged) continue;
    if (frame.phase < Phase::drawn || (i >= awaited && !frame.has_finished())) break;
    judge(frame);
    if (frame.error && !frame.is_polled() && !unheard_) {
      unheard_.emplace(frame.error->code(), text("an earlier frame failed: ", frame.error->what()));
    }
  }
  std::erase_if(frames_, [](const std::unique_ptr<Frame>& frame) {
    return frame->phase == Phase::judged && !frame->is_polled();
  });
}

void FrameQueue::finish() {
  advance(true);
  judge_first(frames_.size());
}

void FrameQueue::throw_if_unheard() {
  if (const std::optional<Error> error = std::exchange(unheard_, std::nullopt)) throw Error(*error);
}

bool FrameQueue::has_news() const {
  if (frames_.empty()) return unheard_.has_value();
  const Frame& oldest = *frames_.front();
  return oldest.phase == Phase::judged || (oldest.phase == Phase::drawn && oldest.has_finished()) || can_advance();
}

std::optional<std::vector<Tensor>> FrameQueue::take(bool waits) {
  const auto oldest_polled = [&] { return std::find_if(frames_.begin(), frames_.end(), is_polled); };
  const std::size_t awaited = waits ? oldest_polled() - frames_.begin() + 1 : 0;
  advance_first(awaited);
  judge_first(awaited);

  const auto oldest = oldest_polled();
  if (oldest == frames_.end()) throw_if_unheard();
  if (oldest == frames_.end() || (*oldest)->phase != Phase::judged) return std::nullopt;
  const std::unique_ptr<Frame> frame = std::move(*oldest);
  frames_.erase(oldest);
  if (frame->error) throw Error(*frame->error);
  return frame->collect();
}

}  // namespace texelnet::execution
