#include "desktop/painter.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "networks/stylenet.hpp"

namespace sample {
namespace {

namespace tn = texelnet;
using tn::picture::Picture;

constexpr int grid = networks::stylenet_size_multiple;

int divide_up(int a, int b) { return (a + b - 1) / b; }

std::size_t byte_at(const Picture& picture, int x, int y) { return 3 * (std::size_t{1} * y * picture.width + x); }

Picture paint_tile(tn::Engine& engine, const Picture& tile) {
  const tn::Tensor styled = engine.run({{{1, 3, tile.height, tile.width}, tn::picture::to_planes(tile)}})[0];
  return tn::picture::from_planes(styled.floats(), static_cast<int>(styled.shape()[3]),
                                  static_cast<int>(styled.shape()[2]));
}

}  // namespace

Tiling::Tiling(int length, int limit, int reach) : size(length) {
  if (length <= limit) {
    tiles = {{0, 0, length}};
    return;
  }
  // Everything is counted in cells, so that each tile meets the network's strides as the whole picture would.
  const int cells = divide_up(length, grid);
  const int margin = divide_up(reach, grid) + 1;  // A tile's last cell may be a part of one.
  const int longest_step = limit / grid - 2 * margin;
  if (longest_step < 1) {
    throw std::runtime_error("tiles must be at least " + std::to_string((2 * margin + 1) * grid) + " pixels wide");
  }
  const int count = divide_up(cells - 2 * margin, longest_step);
  const int step = divide_up(cells - 2 * margin, count);
  size = (step + 2 * margin) * grid - (cells * grid - length);
  for (int i = 0; i < count; ++i) {
    tiles.push_back({std::min(i * step * grid, length - size), i == 0 ? 0 : tiles.back().last,
                     i == count - 1 ? length : ((i + 1) * step + margin) * grid});
  }
}

Picture paint(tn::Engine& engine, const Picture& photo, const Tiling& rows, const Tiling& columns,
              const std::function<void(int, int)>& progress) {
  Picture painting{photo.width, photo.height, std::vector<std::uint8_t>(photo.rgb.size())};
  int done = 0;
  for (const Tiling::Tile& row : rows.tiles) {
    for (const Tiling::Tile& column : columns.tiles) {
      const Picture tile =
          paint_tile(engine, tn::picture::crop(photo, column.start, row.start, columns.size, rows.size));
      for (int y = row.first; y < row.last; ++y) {
        std::copy_n(&tile.rgb[byte_at(tile, column.first - column.start, y - row.start)],
                    3 * (column.last - column.first), &painting.rgb[byte_at(painting, column.first, y)]);
      }
      if (progress) progress(++done, static_cast<int>(rows.tiles.size() * columns.tiles.size()));
    }
  }
  return painting;
}

}  // namespace sample
