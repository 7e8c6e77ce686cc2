#pragma once

#include <vector>

#include "core/json_writer.hpp"
#include "runtime/executor.hpp"

namespace texelnet::runtime {

// The least time of each pass over some frames, in milliseconds. Each pass runs alone, on the inputs last uploaded.
std::vector<double> time_passes(const Plan& plan, Executor& executor, gl::Device& device, int frames);

// Those times as the JSON that docs/reports.md describes.
Json profile(const Plan& plan, Executor& executor, gl::Device& device);

}  // namespace texelnet::runtime
