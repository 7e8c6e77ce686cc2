#pragma once

#include <vector>

#include "compiler/shortlists.hpp"

namespace texelnet::compiler {

// The first half of compiling: all that tuning cannot change. Each member is one stage's result, in order.
struct Outline {
  // The `given` settings may hold the `actual` device to lower limits.
  Outline(const graph::Graph& resolved, const DeviceProfile& actual, Settings given);

  const Settings settings;
  const DeviceProfile device;
  const Lowered lowered;
  const Precisions precisions;
  const Fusion fusion;
  const std::vector<Shortlist> shortlists;  // For each of the fusion's passes.
};

}  // namespace texelnet::compiler
