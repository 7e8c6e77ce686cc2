#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "execution/frame_order.hpp"
#include "execution/runner.hpp"

namespace texelnet::execution {

// The frames of one engine that are under way, in order. Engine says what its calls do. Those that use GL need a scope.
class FrameQueue {
 public:
  // Both must outlive it.
  FrameQueue(Runner& runner, Workshop& workshop) : runner_(runner), workshop_(workshop), order_(runner.graph()) {}

  std::vector<Tensor> run(std::span<const Source> sources, std::span<const Target> targets);
  bool submit(std::span<const Source> sources, std::span<const Target> targets);
  std::optional<std::vector<Tensor>> take(bool waits);

  // Whether take(false) has anything to do. It changes no GL state, and nor do the next two.
  bool has_news() const;
  bool is_all_drawn() const { return frames_.empty() || frames_.back()->phase >= Frame::Phase::drawn; }
  bool can_advance() const { return !is_all_drawn() && runner_.course().can_go_on(); }

  // Takes frames past their stops, as far as they can go or to the end. It says whether all are drawn.
  bool advance(bool waits) { return advance_first(waits ? frames_.size() : 0); }

  // Then also hears of every failure.
  void finish();

  // Whether a call that does not wait may still do so at a stop. A browser's page would freeze.
  bool may_block() const { return !workshop_.gl->device() || !workshop_.device().driver().webgl; }

 private:
  // These wait for so many frames, and for no others.
  bool advance_first(std::size_t awaited);
  void judge_first(std::size_t awaited);

  void judge(Frame& frame);
  void throw_if_unheard();
  std::unique_ptr<Frame> new_frame();
  bool fill(Frame& frame, std::span<const Source> sources, std::span<const Target> targets, bool waits);

  Runner& runner_;
  Workshop& workshop_;
  FrameOrder order_;
  std::deque<std::unique_ptr<Frame>> frames_;
  std::unique_ptr<Frame> spare_;  // So that a frame which is over at once allocates nothing.
  std::optional<Error> unheard_;  // Of a frame that is never polled.
};

}  // namespace texelnet::execution
