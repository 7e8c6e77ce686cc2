#include "runtime/profile.hpp"

#include <algorithm>
#include <limits>

#include "gl/stopwatch.hpp"

namespace texelnet::runtime {

std::vector<double> time_passes(player::Player& player, int frames) {
  const plan::Plan& plan = player.plan();
  gl::Device& device = player.device();
  std::vector<double> times(plan.passes.size(), std::numeric_limits<double>::infinity());
  if (times.empty()) return times;
  const gl::Clock clock = best_clock(device, plan.device);
  player.draw();  // Some drivers finish compiling at the first draw.
  player.wait_for(times.size() - 1);
  for (int frame = 0; frame < frames; ++frame) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      const auto draw = [&] { player.draw(i, i + 1); };
      times[i] = std::min(times[i], milliseconds_of(device, clock, draw, [&] { player.wait_for(i); }));
    }
  }
  device.check("timing the layers");
  return times;
}

void Profile::add(LoadedPlan& loaded) {
  player::Player& player = loaded.player();
  const compiler::Compilation& compilation = loaded.compilation();
  has_gpu_clock_ = best_clock(player.device(), player.plan().device) == gl::Clock::gpu;
  const std::vector<double> times = time_passes(player, 3);
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (player.bound_passes()[i].draws.empty()) continue;
    const graph::Node& node = compilation.lowered().node_of(compilation.source(i));
    const auto flops = static_cast<double>(player.numbers()[compilation.counts[i].flops]);
    passes_.push_back(Json::object({{"name", node.name},
                                    {"op", node.op},
                                    {"shape", Json::array(player.numbers()[player.plan().passes[i].target.shape])},
                                    {"variant", compilation.schedule.tasks[i].variant.name()},
                                    {"ms", times[i]},
                                    {"gflop_per_s", flops / times[i] * 1e-6}}));
  }
}

Json Profile::to_json() const {
  return Json::object({{"version", 1}, {"timer", has_gpu_clock_ ? "gpu" : "cpu"}, {"passes", Json::array(passes_)}});
}

}  // namespace texelnet::runtime
