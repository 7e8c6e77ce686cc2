#include "plan/jobs.hpp"

#include <algorithm>
#include <cmath>

namespace texelnet::plan {
namespace {

// A tiled GPU loads and stores whole squares of this side.
constexpr int tile_side = 16;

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

std::vector<Draw> Jobs::add(const std::vector<Draw>& draws, double work_of_fragment) {
  std::vector<Draw> parts;
  for (Draw draw : draws) {
    for (const ir::Region& part : cut_up(draw.region, longest_ / work_of_fragment)) {
      const double work = static_cast<double>(part.fragments()) * work_of_fragment;
      draw.region = part;
      draw.starts_job = so_far_ > 0 && so_far_ + work > longest_;
      so_far_ = draw.starts_job ? work : so_far_ + work;
      parts.push_back(draw);
    }
  }
  return parts;
}

}  // namespace texelnet::plan
