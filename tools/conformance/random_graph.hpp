#pragma once

#include <string>
#include <vector>

#include "texelnet/network.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::conformance {

/// A small network with branches and awkward sizes, and inputs for it. Every layer is continuous and keeps values near
/// one, so rounding errors stay small.
struct RandomGraph {
  Network network;
  std::vector<Tensor> inputs;
  std::string description;  ///< One line for each step, to print when it fails.
};

/// The same seed gives the same graph on every system.
RandomGraph random_graph(unsigned seed, int steps = 10);

/// Another, whose batch, height and width are open. It takes any picture of at least 3 by 3 pixels.
RandomGraph random_open_graph(unsigned seed, int steps = 10);

}  // namespace texelnet::conformance
