#pragma once

#include <vector>

#include "core/shape.hpp"
#include "core/size.hpp"
#include "core/storage.hpp"

// Where a tensor's elements lie in an array texture. docs/architecture.md has a glossary and an example.
namespace texelnet::ir {

// How shaders see a tensor of any rank: the first axis, the second, all those between, and the last.
// The one axis of a vector is its channels. Four channels make a slice, which fills a vec4.
template <class Count>
struct GridOf {
  Count images = 1;
  Count channels = 1;
  Count height = 1;
  Count width = 1;

  template <class List>
  static GridOf of(const List& shape) {
    const int rank = rank_of(shape);
    if (rank < 2) return {1, element_count(shape)};
    if (rank == 2) return {shape[0], shape[1]};
    return {shape[0], shape[1], element_count(shape, 2, rank - 1), shape.back()};
  }

  Count slices() const { return ceil_div(channels, 4); }
  bool operator==(const GridOf&) const = default;
};

using Grid = GridOf<Index>;
using OpenGrid = GridOf<Size>;

inline OpenGrid as_open(const Grid& grid) { return {grid.images, grid.channels, grid.height, grid.width}; }
inline Sizes sizes_of(const OpenGrid& grid) { return {grid.images, grid.channels, grid.height, grid.width}; }

// The axis that a grid takes for the channels.
template <class List>
int channel_axis(const List& shape) {
  return shape.size() > 1 ? 1 : 0;
}

// What one fragment computes: neighbouring slices of neighbouring pixels.
struct Block {
  int slices = 1;
  int pixels = 1;

  int vec4s() const { return slices * pixels; }
  bool operator==(const Block&) const = default;
};

// How a tensor is cut into texels. A fragment writes its block to the same texel of several texture layers, its
// targets. The blocks that cover one image, for one range of slices, make a tile.
struct Packing {
  Grid grid;
  Storage storage = Storage::half;
  Block block = {};
  float unit = 1;  // What the texture holds is multiplied by this. It lets halves hold quantised numbers exactly.

  // A texel of fp16 pairs holds two slices if the block has an even number of them, or else two pixels.
  int slices_per_texel() const { return block.slices % 2 == 0 ? vec4s_per_texel(storage) : 1; }
  int pixels_per_texel() const { return vec4s_per_texel(storage) / slices_per_texel(); }

  int targets() const { return block.vec4s() / vec4s_per_texel(storage); }
  Index tile_width() const { return ceil_div(grid.width, block.pixels); }
  Index tiles_per_image() const { return ceil_div(grid.slices(), block.slices); }
  Index tiles() const { return grid.images * tiles_per_image(); }

  // The bytes of its elements, with no padding but that of the last slice.
  Index tensor_bytes() const;
  bool operator==(const Packing&) const = default;
};

// A rectangle of one page.
struct Region {
  int page;
  int x;
  int y;
  int width;
  int height;

  Index fragments() const { return Index{width} * height; }
};

// A packing, arranged in a texture. A page is the texture layers that one framebuffer draws to. It holds rows and
// columns of cells. A cell is a whole tile, or one texel if the layout wraps.
struct Layout : Packing {
  static constexpr int one_page = 30;

  bool wraps = false;       // Texels follow each other like words in lines of text, which fits any texture.
  int column_bits = 0;      // A page has 2^column_bits columns of cells.
  int row_bits = one_page;  // And at most 2^row_bits rows.

  Index cell_width() const { return wraps ? 1 : tile_width(); }
  Index cell_height() const { return wraps ? 1 : grid.height; }
  Index cells_per_tile() const { return wraps ? tile_width() * grid.height : 1; }
  Index cells() const { return tiles() * cells_per_tile(); }
  Index rows() const { return ceil_div(cells(), Index{1} << column_bits); }
  Index pages() const { return ceil_div(rows(), Index{1} << row_bits); }

  // The part of a texture that it takes.
  Extent extent() const;
  Index bytes() const { return bytes_of(extent(), storage); }

  // The rectangles that hold exactly these tiles.
  std::vector<Region> regions(Index first_tile, Index count) const;

  // Those that hold the elements from `start` up to but without `end` along each axis, in whole blocks.
  std::vector<Region> regions(const Grid& start, const Grid& end) const;

  // The layout of a smaller tensor in the same texture. It takes a corner of what this one takes.
  Layout shrunk_to(const Grid& smaller) const;

  // The number of the texel that holds this slice of this pixel, counting by rows and then by layers through extent().
  Index texel(Index image, Index slice, Index y, Index x) const;
  bool operator==(const Layout&) const = default;
};

}  // namespace texelnet::ir
