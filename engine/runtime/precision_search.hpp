#pragma once

#include "core/settings.hpp"
#include "gl/device.hpp"
#include "graph/graph.hpp"

namespace texelnet::runtime {

// Adds to the settings' choice what their samples need in 32 bits. Those are inputs of this graph, at its usual sizes.
// The same graph in fp32 stands for the truth.
// docs/precision.md describes the search.
PrecisionChoice search_precision(const graph::Graph& graph, gl::Device& device, const Settings& settings);

}  // namespace texelnet::runtime
