#include "plan/draws.hpp"

#include <algorithm>

#include "core/half.hpp"
#include "plan/jobs.hpp"

namespace texelnet::plan {
namespace {

constexpr ir::Grid origin{0, 0, 0, 0};

// Draws each region once for each partial sum. `uniform_offset` is that of the first.
void add_draws(const ir::Layout& layout, const std::vector<ir::Region>& regions, const Sharing& sharing,
               Index first_tile, Index uniform_offset, std::vector<Draw>& draws) {
  for (const ir::Region& region : regions) {
    for (Index part = 0; part < sharing.partial_sums(); ++part) {
      const Index first_step = part * sharing.steps_per_draw;
      const Index end_step = std::min(first_step + sharing.steps_per_draw, sharing.steps);
      const std::array arguments{region.page << layout.row_bits, static_cast<int>(first_step),
                                 static_cast<int>(end_step), static_cast<int>(first_tile)};
      draws.push_back({region, arguments, part > 0, uniform_offset + part * sharing.uniform_stride});
    }
  }
}

// The spare end of such a tensor's last row costs less to draw than to leave out, which takes a second draw.
bool is_short_vector(const ir::Layout& layout) {
  return layout.tile_width() * layout.grid.height == 1 && layout.pages() == 1 && layout.column_bits <= 7;
}

// The draws of what a tensor has gained along one axis.
std::vector<Draw> draws_after(const ir::Layout& layout, const ir::Grid& kept, const ir::Grid& whole) {
  ir::Grid start = origin;
  for (const auto axis : {&ir::Grid::images, &ir::Grid::channels, &ir::Grid::height, &ir::Grid::width}) {
    if (kept.*axis != whole.*axis) start.*axis = kept.*axis;
  }
  std::vector<Draw> draws;
  if (kept == whole) return draws;
  if (start.channels % 4 != 0) {
    ir::Grid end = whole;
    end.channels = round_up(start.channels, 4);
    add_draws(layout, layout.regions(start, end), {}, 0, 0, draws);
    for (Draw& draw : draws) draw.kept_channels = static_cast<int>(start.channels % 4);
    start.channels = end.channels;
  }
  add_draws(layout, layout.regions(start, whole), {}, 0, 0, draws);
  return draws;
}

}  // namespace

std::vector<int> Arguments::sizes_for(const Numbers& numbers) const {
  std::vector<int> all = sizes;
  for (const auto& [position, value, divisor] : open) {
    const auto real = [&](const Number& number) { return static_cast<float>(numbers[number]); };
    all[position] = divisor ? same_bits<std::int32_t>(real(value) / real(*divisor)) : static_cast<int>(numbers[value]);
  }
  return all;
}

std::vector<Draw> draws_over(const Form& form, const ir::Grid& grid, const Sharing& sharing) {
  const ir::Layout layout = form.layout_for(grid);
  std::vector<Draw> draws;
  if (grid.height == 0 || grid.width == 0) return draws;
  if (sharing.tiles_per_draw == 0 && !form.keeps_pitch && is_short_vector(layout)) {
    add_draws(layout, {{0, 0, 0, layout.extent().width, layout.extent().height}}, sharing, 0, 0, draws);
    return draws;
  }
  if (sharing.tiles_per_draw == 0) {
    add_draws(layout, form.keeps_pitch ? layout.regions(origin, grid) : layout.regions(0, layout.tiles()), sharing, 0,
              0, draws);
    return draws;
  }
  const Index tiles = layout.tiles_per_image();
  for (Index image = 0; image < grid.images; ++image) {
    for (Index tile = 0; tile < tiles; tile += sharing.tiles_per_draw) {
      add_draws(layout, layout.regions(image * tiles + tile, std::min(sharing.tiles_per_draw, tiles - tile)), sharing,
                tile, tile / sharing.tiles_per_draw * sharing.partial_sums() * sharing.uniform_stride, draws);
    }
  }
  return draws;
}

std::vector<BoundPass> bind(const Plan& plan, const Numbers& numbers) {
  std::vector<BoundPass> passes;
  passes.reserve(plan.passes.size());
  Jobs jobs(plan.device.prices.longest_job);
  for (const Pass& pass : plan.passes) {
    BoundPass& bound = passes.emplace_back();
    if (numbers[pass.is_needed] == 0) continue;
    const Form& form = pass.target.form;
    const ir::Grid grid = ir::Grid::of(numbers[pass.target.shape]);
    bound.sizes = pass.arguments.sizes_for(numbers);
    bound.draws = jobs.add(pass.kept_shape ? draws_after(form.room, ir::Grid::of(numbers[*pass.kept_shape]), grid)
                                           : draws_over(form, grid, pass.sharing),
                           pass.work_of_fragment);
    for (const Draw& draw : bound.draws) {
      bound.width = std::max(bound.width, draw.region.x + draw.region.width);
      bound.height = std::max(bound.height, draw.region.y + draw.region.height);
    }
  }
  return passes;
}

}  // namespace texelnet::plan
