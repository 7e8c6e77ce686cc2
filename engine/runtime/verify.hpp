#pragma once

#include <optional>
#include <string>

#include "backends/backend.hpp"
#include "runtime/loaded_plan.hpp"

namespace texelnet::runtime {

// Draws a frame pass by pass, and names the first that overflows fp16 or departs from the reference.
// The reference's inputs must have been loaded.
std::optional<std::string> verify_passes(LoadedPlan& loaded, const backends::ReferenceFrame& reference);

}  // namespace texelnet::runtime
