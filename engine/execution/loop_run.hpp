#pragma once

#include "execution/run.hpp"

namespace texelnet::execution {

// Turns a loop on the host. Each turn is a run of its body, whose tensors stay on the GPU.
class LoopRun {
 public:
  explicit LoopRun(Course& course) : course_(course), body_(course) {}

  // Starts the build's loop, or goes on with it. At the end it sets the loop's outputs among `values`, and gives true.
  bool advance(Build& build, std::span<player::Datum> values);

  void clear();

 private:
  enum class Verdict { waits, ends, goes_on };

  bool turn_all(Build& build, const graph::Node& loop, std::span<const player::Datum> values);
  Verdict test_condition(Build& build);
  void start_turn(Stage& body, const graph::Node& loop, std::span<const player::Datum> values);

  Course& course_;
  Run body_;
  std::vector<player::Datum> carried_;  // Whether to go on, and then the carried values. Empty between loops.
  Index turn_ = 0;
  bool is_in_turn_ = false;
};

}  // namespace texelnet::execution
