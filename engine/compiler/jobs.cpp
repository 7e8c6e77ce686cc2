#include "compiler/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace texelnet::compiler {
namespace {

// A tiled GPU loads and stores whole squares of this side.
constexpr int tile_side = 16;

double fragments_in(const ir::Region& region) { return static_cast<double>(region.width) * region.height; }

// Not every kernel prices its variants, so this also goes by the pass's loops.
double work_of_fragment(const Pass& pass, const Prices& prices) {
  const auto add_fragments = [](double sum, const Draw& draw) { return sum + fragments_in(draw.region); };
  const double fragments = std::max(std::accumulate(pass.draws.begin(), pass.draws.end(), 0.0, add_fragments), 1.0);
  const double turns = std::accumulate(pass.loop_turns.begin(), pass.loop_turns.end(), 0.0);
  const ir::Layout& layout = pass.target.layout;
  const double multiply_adds = pass.source().kernel.flops / 8 / fragments;
  const double fetches = static_cast<double>(pass.program.textures.size()) + (pass.task.variant.cost > 0 ? 0 : turns);
  const double by_loops = prices.fragment + layout.targets() * prices.target + turns * prices.step + multiply_adds +
                          fetches * layout.block.vec4s() * prices.fetch;
  return std::max(by_loops, pass.task.variant.cost / fragments);
}

// The length of equal parts of a side, none of which is longer than `most`.
int part_of(int side, double most) {
  if (most >= side) return side;
  const int unit = most >= tile_side ? tile_side : 1;
  const Index longest = std::max(static_cast<int>(most) / unit, 1) * Index{unit};
  return static_cast<int>(round_up(ceil_div(side, ceil_div(side, longest)), unit));
}

std::vector<ir::Region> cut_up(const ir::Region& whole, double most_fragments) {
  const int height = part_of(whole.height, most_fragments / whole.width);
  const int width = part_of(whole.width, most_fragments / height);
  std::vector<ir::Region> parts;
  for (int y = 0; y < whole.height; y += height) {
    for (int x = 0; x < whole.width; x += width) {
      parts.push_back(
          {whole.page, whole.x + x, whole.y + y, std::min(width, whole.width - x), std::min(height, whole.height - y)});
    }
  }
  return parts;
}

}  // namespace

void divide_into_jobs(std::vector<Pass>& passes, const Prices& prices) {
  double job = 0;
  for (Pass& pass : passes) {
    const double of_fragment = work_of_fragment(pass, prices);
    for (Draw draw : std::exchange(pass.draws, {})) {
      for (const ir::Region& part : cut_up(draw.region, prices.longest_job / of_fragment)) {
        const double work = fragments_in(part) * of_fragment;
        draw.region = part;
        draw.starts_job = job > 0 && job + work > prices.longest_job;
        job = draw.starts_job ? work : job + work;
        pass.draws.push_back(draw);
      }
    }
  }
}

}  // namespace texelnet::compiler
