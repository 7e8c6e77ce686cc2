#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "compiler/compilation.hpp"
#include "graph/resolve.hpp"
#include "plan/draws.hpp"
#include "support/support.hpp"

namespace texelnet::test {

inline Settings in_fp16() {
  Settings settings;
  settings.precision = Precision::fp16;
  return settings;
}

// The plan for a typical device with this renderer. It needs no GL.
inline std::unique_ptr<compiler::Compilation> plan_for(const Network& network,
                                                       const std::string& renderer = "Adreno (TM) 640",
                                                       const Settings& settings = in_fp16()) {
  const DeviceLimits limits{.max_texture_size = 16384,
                            .max_array_layers = 2048,
                            .max_draw_buffers = 8,
                            .renders_half = true,
                            .renders_float = true,
                            .blends_float = true};
  const DeviceProfile device(renderer, limits);
  return std::make_unique<compiler::Compilation>(
      std::make_shared<compiler::Outline>(graph::resolve(graph::Access::graph(network), {}), device, settings));
}

inline std::vector<plan::BoundPass> bound_passes(const compiler::Compilation& compilation) {
  return bind(compilation.plan, compilation.plan.formulas.for_usual());
}

inline std::int64_t count_draws(const compiler::Compilation& compilation, bool only_blended = false) {
  std::int64_t count = 0;
  for (const plan::BoundPass& pass : bound_passes(compilation)) {
    for (const plan::Draw& draw : pass.draws) count += draw.blends || !only_blended ? 1 : 0;
  }
  return count;
}

inline Conv same_conv(std::int64_t outputs, std::int64_t inputs, std::int64_t size = 3) {
  const float bound = 2 / std::sqrt(static_cast<float>(inputs * size * size));
  return Conv(random_tensor({outputs, inputs, size, size}, -bound, bound), random_tensor({outputs})).pad(size / 2);
}

// A network from one input to one output.
template <class Body>
Network chain(const Shape& shape, const Body& body) {
  Network network;
  network.output("y", body(network.input("x", shape)));
  return network;
}

}  // namespace texelnet::test
