#pragma once

#include "core/settings.hpp"
#include "gl/device.hpp"
#include "graph/graph.hpp"

namespace texelnet::runtime {

// Adds to the settings' choice what their samples need in 32 bits. Those are inputs of this graph, at its usual sizes.
// The same graph in fp32 stands for the truth.
// 1. One frame in fp32 shows the tensors that are too loud or too quiet for fp16, and those are chosen.
// 2. If every output is then close to fp32's, the search ends. Most models end here.
// 3. Otherwise both networks are drawn in step, to find the passes that go wrong. Those that cancel digits come first.
//    Their tensors and weights are chosen, and those of the passes just before them.
// 4. The last two steps repeat, reaching twice as far back each time, until the whole network is chosen.
// It leaves out Round layers: in a quantised model any error flips some roundings, which is no sign of too few bits.
PrecisionChoice search_precision(const graph::Graph& graph, gl::Device& device, const Settings& settings);

}  // namespace texelnet::runtime
