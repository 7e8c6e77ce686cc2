#pragma once

#include <optional>
#include <vector>

#include "execution/run.hpp"

namespace texelnet::execution {

// One frame, from when it is submitted until nothing more can be heard of it.
class Frame {
 public:
  enum class Phase {
    queued,   // Behind a frame that is at a stop.
    running,  // At a stop itself, or waiting for the shader compiler.
    drawn,
    judged,  // Its checks have been read.
  };

  explicit Frame(Workshop& workshop) : checks(workshop.buffers), workshop_(workshop) {}

  // Makes it a new frame, and keeps its memory.
  void restart(std::size_t input_count);

  // Copies the pixels of its pictures, so that it can start after submit() has returned.
  void keep_pixels();

  bool is_polled() const;

  // Starts reading back what its targets want as tensors. If its caller is about to wait for them, it only holds them.
  void start_reading(const Run& run, bool is_awaited);

  // Whether there is anything to hear of it once it is drawn.
  bool is_outstanding() const { return is_polled() || checks.size() != 0; }

  // Whether the GPU has done all of it. It changes no GL state.
  bool has_finished() const { return !fence_ || fence_->passed(); }

  // Its outputs. Those that went elsewhere are empty.
  std::vector<Tensor> collect() const;

  Phase phase = Phase::queued;
  std::vector<player::Datum> inputs;
  std::vector<player::Picture> pictures;  // For each input. Its datum points here if it is a picture.
  std::vector<player::TargetData> targets;
  player::Checks checks;
  std::uint64_t era = 0;  // Of the states that it read.
  std::optional<Error> error;

 private:
  // A value that is on its way to the host, or that will be read there.
  struct Wanted {
    Tensor get() const { return readback ? readback->finish() : on_host(datum); }

    int id;
    player::Datum datum = {};
    std::optional<player::Readback> readback = {};
  };

  bool wants(std::size_t output) const { return targets[output].kind == player::TargetData::Kind::tensor; }

  Workshop& workshop_;
  std::vector<std::vector<std::uint8_t>> pixels_;
  std::shared_ptr<const Build> last_build_;
  std::vector<Wanted> wanted_;
  bool needs_tail_ = false;
  std::optional<gl::Fence> fence_;
};

}  // namespace texelnet::execution
