#pragma once

#include <map>
#include <memory>
#include <string>

#include "graph/operator.hpp"

namespace texelnet::layers {

// The built-in operators by name. A file of layers adds its own in a function `void add_NAME(Registry& registry)`,
// which the build finds.
using Registry = std::map<std::string, std::shared_ptr<const graph::Operator>>;

}  // namespace texelnet::layers
