#pragma once

#include "core/json_writer.hpp"
#include "runtime/plan.hpp"

namespace texelnet::runtime {

// The JSON that docs/reports.md describes.
Json report(const Plan& plan);

}  // namespace texelnet::runtime
