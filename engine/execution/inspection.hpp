#pragma once

#include <optional>
#include <string>
#include <vector>

#include "execution/runner.hpp"

// Trial frames, which look at each plan on their way. They read the states, and leave them as they are.
namespace texelnet::execution {

// Engine says what these two do. No frame may be running.
std::optional<std::string> verify(Runner& runner, Workshop& workshop, const std::vector<Tensor>& inputs);
Json profile(Runner& runner, Workshop& workshop, const std::vector<Tensor>& inputs);

// What the samples in the workshop's settings show to need 32 bits.
PrecisionChoice search_precision(const graph::Graph& network, Workshop& workshop);

}  // namespace texelnet::execution
