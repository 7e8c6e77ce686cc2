#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ir/layout.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::ir {

// The contents of a layout's extent, as GL transfers them.
using Texels = std::vector<std::uint32_t>;

// Where a table's numbers come from.
struct Origin {
  std::vector<Tensor> weights;

  // All else that they depend on, so that a later plan can find the table on the GPU without making it. Empty if a plan
  // for other sizes may lay these weights out in another way.
  Shape recipe = {};
};

// Sheets of rows of vec4s that a kernel looks up, such as its weights. They are made row by row as they are uploaded.
struct Table {
  Index sheets = 0;
  Index rows = 0;     // In each sheet.
  Index columns = 0;  // In vec4s.
  Storage storage = Storage::single;
  std::function<void(Index sheet, Index row, float* values)> fill;  // The values start as zeros.
  Origin origin = {};
  float unit = 1;  // As Packing has it.

  // If set, this stands in for `fill`, and writes the row as the texture holds it.
  std::function<void(Index sheet, std::uint32_t* words)> fill_words = {};

  Index texels_per_row() const { return ceil_div(columns, vec4s_per_texel(storage)); }
  Index words_per_row() const { return texels_per_row() * texel_bytes(storage) / 4; }

  // Each sheet is one tile.
  Packing packing() const;

  // Writes each row at `texels + start(sheet, row)`.
  void pack(std::uint32_t* texels, const std::function<Index(Index, Index)>& start) const;
};

// Lays out a row-major tensor, whose `grid` is the layout's or smaller. `texels` has room for the layout's extent.
void pack(const Layout& layout, const Grid& grid, std::span<const float> values, std::uint32_t* texels);

// One strip of a table whose sheets are the layout's tiles.
Texels pack(const Layout& layout, const Table& table, const Strip& strip);

// A tensor as a table with a sheet for each slice of each image.
Table table_of(const Tensor& tensor, Storage storage, float unit);

// The reverse of pack(), from texels as GL reads them back: 16 bytes each, whatever the storage.
std::vector<float> unpack(const Layout& layout, const Grid& grid, const std::uint32_t* texels);

}  // namespace texelnet::ir
