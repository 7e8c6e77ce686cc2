#include "ir/layout.hpp"

#include <algorithm>

namespace texelnet::ir {

namespace {

void add_cells(const Layout& layout, Index cell, Index end, std::vector<Region>& regions) {
  const Index columns = Index{1} << layout.column_bits;
  const Index page_rows = Index{1} << layout.row_bits;
  while (cell < end) {
    const Index column = cell % columns;
    const Index row = cell / columns % page_rows;
    const Index wide = std::min(columns - column, end - cell);
    const Index high = wide < columns ? 1 : std::min((end - cell) / columns, page_rows - row);
    regions.push_back({static_cast<int>(cell / columns / page_rows), static_cast<int>(column * layout.cell_width()),
                       static_cast<int>(row * layout.cell_height()), static_cast<int>(wide * layout.cell_width()),
                       static_cast<int>(high * layout.cell_height())});
    cell += wide * high;
  }
}

// Joins each rectangle to the one before it, where the two make a rectangle.
std::vector<Region> joined(const std::vector<Region>& regions) {
  std::vector<Region> fewer;
  for (const Region& next : regions) {
    Region* last = fewer.empty() || fewer.back().page != next.page ? nullptr : &fewer.back();
    if (last != nullptr && last->y == next.y && last->height == next.height && last->x + last->width == next.x) {
      last->width += next.width;
    } else if (last != nullptr && last->x == next.x && last->width == next.width && last->y + last->height == next.y) {
      last->height += next.height;
    } else {
      fewer.push_back(next);
    }
  }
  return fewer;
}

}  // namespace

Index Packing::tensor_bytes() const {
  return grid.images * grid.slices() * grid.height * grid.width * (holds_halves(storage) ? 8 : 16);
}

Extent Layout::extent() const {
  return {static_cast<int>(std::min(cells(), Index{1} << column_bits) * cell_width()),
          static_cast<int>(std::min(rows(), Index{1} << row_bits) * cell_height()),
          static_cast<int>(pages() * targets())};
}

std::vector<Region> Layout::regions(Index first_tile, Index count) const {
  std::vector<Region> result;
  add_cells(*this, first_tile * cells_per_tile(), (first_tile + count) * cells_per_tile(), result);
  return result;
}

std::vector<Region> Layout::regions(const Grid& start, const Grid& end) const {
  const Index left = start.width / block.pixels;
  const Index right = ceil_div(end.width, block.pixels);
  std::vector<Region> result;
  if (left >= right || start.height >= end.height || start.channels >= end.channels) return result;
  for (Index image = start.images; image < end.images; ++image) {
    for (Index own = start.channels / 4 / block.slices; own < ceil_div(end.slices(), block.slices); ++own) {
      const Index tile = image * tiles_per_image() + own;
      for (Index y = start.height; wraps && y < end.height; ++y) {
        const Index line = (tile * grid.height + y) * tile_width();
        add_cells(*this, line + left, line + right, result);
      }
      if (wraps) continue;
      const Region whole = regions(tile, 1)[0];
      result.push_back({whole.page, whole.x + static_cast<int>(left), whole.y + static_cast<int>(start.height),
                        static_cast<int>(right - left), static_cast<int>(end.height - start.height)});
    }
  }
  return joined(joined(result));
}

Layout Layout::shrunk_to(const Grid& smaller) const {
  Layout layout = *this;
  layout.grid = smaller;
  return layout;
}

Index Layout::texel(Index image, Index slice, Index y, Index x) const {
  const Index tile = image * tiles_per_image() + slice / block.slices;
  const Index cell = wraps ? (tile * grid.height + y) * tile_width() + x / block.pixels : tile;
  const Index row = cell >> column_bits;
  const Index page = row >> row_bits;
  const Index target =
      (slice % block.slices / slices_per_texel() * block.pixels + x % block.pixels) / pixels_per_texel();
  const Index layer = page * targets() + target;
  const Index u = (cell - (row << column_bits)) * cell_width() + (wraps ? 0 : x / block.pixels);
  const Index v = (row - (page << row_bits)) * cell_height() + (wraps ? 0 : y);
  const Extent size = extent();
  return (layer * size.height + v) * size.width + u;
}

}  // namespace texelnet::ir
