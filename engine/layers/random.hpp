#pragma once

#include <memory>

#include "graph/operator.hpp"

namespace texelnet::layers {

// Gives real numbers that are spread evenly between 0 and 1, and never those two. Its input 0 is their shape. They
// follow from its attribute "seed" and from its other inputs, which each hold one count.
const std::shared_ptr<const graph::Operator>& random_fractions();

}  // namespace texelnet::layers
