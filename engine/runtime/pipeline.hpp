#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "runtime/entrance.hpp"
#include "runtime/exit.hpp"
#include "runtime/verdicts.hpp"

namespace texelnet::runtime {

// The frames of one engine, from their sources to their targets. Make and call it inside a gl::Device::Scope.
class Pipeline {
 public:
  // The player must outlive it.
  explicit Pipeline(Player& player);

  // One frame of tensors, which it waits for. Frames in flight are not disturbed. It ignores the tensors for states.
  std::vector<Tensor> advance(const std::vector<Tensor>& inputs);

  // The same with the states as they are given, which the next frame does not see. It is for comparing plans, and
  // ignores the checks on the GPU.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  // Only brings the inputs of such a frame in, for a caller that draws the passes itself.
  void load(const std::vector<Tensor>& inputs);

  void reset_state();

  // Makes `source` read an output of the latest frame.
  void lend(std::size_t output, SourceData& source) const;

  // There is a source for each given input, and a target for each output or none. Returns false if no slot is free.
  bool submit(std::span<const Source> sources, std::span<const Target> targets);

  bool is_empty() const { return in_flight_.empty(); }

  // These two are about the oldest frame, and there must be one. The first changes no GL state.
  bool has_finished() const { return in_flight_.front().fence.passed(); }
  std::vector<Tensor> collect();

  Verdicts& verdicts() { return verdicts_; }

 private:
  struct Frame {
    Frame(gl::Device& device, std::vector<bool> tensors, Verdicts::Handle awaited)
        : fence(device), wanted(std::move(tensors)), verdict(std::move(awaited)) {}
    gl::Fence fence;
    std::vector<bool> wanted;
    Verdicts::Handle verdict;
  };

  std::size_t slot_of(std::size_t position) const;
  void set_states_aside();
  void draw_frame();
  std::vector<Tensor> read_outputs();

  Player& player_;
  std::deque<Entrance> entrances_;
  std::deque<Exit> exits_;
  Verdicts verdicts_;
  std::deque<Frame> in_flight_;
  std::size_t collected_ = 0;
  bool has_state_ = false;                // The inputs that are states hold what the last frame left.
  std::vector<Tensor> states_set_aside_;  // Or else these do, after load(). Empty for the initial ones.
};

}  // namespace texelnet::runtime
