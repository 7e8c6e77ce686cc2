#pragma once

#include <vector>

#include "plan/draws.hpp"

namespace texelnet::plan {

// Keeps the work between two flushes within Prices::longest_job, and so away from the GPU's watchdog.
class Jobs {
 public:
  explicit Jobs(double longest) : longest_(longest) {}

  // The next pass's draws. It cuts up one that is too long by itself, and marks those that start a job.
  std::vector<Draw> add(const std::vector<Draw>& draws, double work_of_fragment);

 private:
  double longest_;
  double so_far_ = 0;
};

}  // namespace texelnet::plan
