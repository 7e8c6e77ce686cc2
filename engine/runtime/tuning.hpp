#pragma once

#include "core/settings.hpp"
#include "gl/device.hpp"
#include "graph/graph.hpp"

namespace texelnet::runtime {

// `settings`, with hints for the variants that tuning found fastest on this device: from the cache if it has them,
// or else by timing them now, if the settings ask for that.
Settings with_tuned_variants(const graph::Graph& resolved, gl::Device& device, Settings settings);

}  // namespace texelnet::runtime
