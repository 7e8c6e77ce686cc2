#pragma once

#include <vector>

#include "compiler/plan.hpp"

namespace texelnet::compiler {

// Keeps the work between two flushes within Prices::longest_job, and so away from the GPU's watchdog. It cuts up a draw
// that is longer by itself, and marks the draws that start a job.
void divide_into_jobs(std::vector<Pass>& passes, const Prices& prices);

}  // namespace texelnet::compiler
