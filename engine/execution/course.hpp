#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "execution/stage.hpp"

namespace texelnet::execution {

// What all the runs of one frame share: the stop that it waits at, and the way that it has taken.
class Course {
 public:
  // It is shown each head that is about to run, with the values of its stage.
  using Observer =
      std::function<void(const Stage&, const std::shared_ptr<Build>&, std::span<const player::Datum> values)>;

  struct Step {
    const Stage* stage;
    std::shared_ptr<Build> build;
  };

  explicit Course(Workshop& of_engine) : workshop(of_engine) {}

  // Forgets the frame before.
  void start(player::Checks& frame_checks);

  void note(const Stage& stage, const std::shared_ptr<Build>& build);
  const std::vector<Step>& path() const { return path_; }  // It has each build once.
  bool is_built() const;

  // Brings the values with these numbers to the host. If that takes a stop, or there are no numbers, it also judges the
  // checks so far. It gives false if it would have to wait, and must then be called again with the same arguments.
  bool fetch(std::span<player::Datum> values, std::span<const int> ids);

  // Whether a frame that had to wait can go on. It changes no GL state.
  bool can_go_on() const { return fence_ ? fence_->passed() : is_built(); }

  Workshop& workshop;
  player::Checks* checks = nullptr;
  Observer observer;
  bool waits = false;  // For the GPU and the shader compiler.
  bool has_drawn = false;
  Index turns = 0;  // Of all its loops.

 private:
  std::vector<Step> path_;
  std::vector<player::Readback> readbacks_;
  std::optional<gl::Fence> fence_;
};

}  // namespace texelnet::execution
