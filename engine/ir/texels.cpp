#include "ir/texels.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/elements.hpp"
#include "core/half.hpp"

namespace texelnet::ir {
namespace {

// Encodes `count` texels from consecutive floats. A word of a pair holds one channel of each slice.
void encode(Storage storage, const float* values, Index count, std::uint32_t* words) {
  if (storage == Storage::half) {
    to_halves(values, 4 * count, words);
  } else if (storage == Storage::half_pairs) {
    constexpr Index at_once = 64;
    std::array<std::uint16_t, 8 * at_once> halves;
    for (Index first = 0; first < count; first += at_once) {
      const Index texels = std::min(at_once, count - first);
      to_halves(values + 8 * first, 8 * texels, halves.data());
      for (Index i = 0; i < 4 * texels; ++i) {
        words[4 * first + i] = halves[i / 4 * 4 + i] | std::uint32_t{halves[i / 4 * 4 + i + 4]} << 16;
      }
    }
  } else if (storage == Storage::bfloat) {
    for (Index i = 0; i < count * 2; ++i) {
      words[i] =
          same_bits<std::uint32_t>(values[2 * i]) >> 16 | (same_bits<std::uint32_t>(values[2 * i + 1]) & 0xffff0000U);
    }
  } else if (holds_bytes(storage)) {
    const float lowest = storage == Storage::signed_bytes ? -128 : 0;
    auto* bytes = reinterpret_cast<std::uint8_t*>(words);
    for (Index i = 0; i < count * 4; ++i) bytes[i] = static_cast<std::uint8_t>(values[i] - lowest);
  } else if (is_packed(storage)) {
    const int vec4s = vec4s_per_texel(storage);
    for (Index i = 0; i < count * 4; ++i) {
      const float* lane = values + i / 4 * 4 * vec4s + i % 4;
      words[i] = 0;
      for (Index j = 0; j < vec4s; ++j) words[i] |= static_cast<std::uint32_t>(lane[4 * j]) << (32 / vec4s * j);
    }
  } else {
    std::memcpy(words, values, count * 16);
  }
}

void count_in(float unit, std::vector<float>& values) {
  if (unit == 1) return;
  for (float& value : values) value /= unit;
}

// `values` is room to work in.
void encode_row(const Table& table, Index sheet, Index row, std::vector<float>& values, std::uint32_t* words) {
  if (table.fill_words) return table.fill_words(sheet, words);
  values.assign(table.texels_per_row() * vec4s_per_texel(table.storage) * 4, 0);
  table.fill(sheet, row, values.data());
  count_in(table.unit, values);
  encode(table.storage, values.data(), table.texels_per_row(), words);
}

// These two are written for a compiler to turn into shuffles of whole vectors. A missing channel repeats the last.
void interleave(const float* __restrict first, Index plane, Index channels, Index count, float* __restrict texels) {
  const auto channel = [&](Index c) { return first + std::min(c, channels - 1) * plane; };
  const float* second = channel(1);
  const float* third = channel(2);
  const float* fourth = channel(3);
  for (Index i = 0; i < count; ++i) {
    texels[4 * i] = first[i];
    texels[4 * i + 1] = second[i];
    texels[4 * i + 2] = third[i];
    texels[4 * i + 3] = fourth[i];
  }
}

void take_apart(const std::uint32_t* __restrict texels, Index count, float* __restrict first, float* __restrict second,
                float* __restrict third, float* __restrict fourth) {
  for (Index i = 0; i < count; ++i) {
    first[i] = same_bits<float>(texels[4 * i]);
    second[i] = same_bits<float>(texels[4 * i + 1]);
    third[i] = same_bits<float>(texels[4 * i + 2]);
    fourth[i] = same_bits<float>(texels[4 * i + 3]);
  }
}

// Consecutive texels. Channel c of texel i is element `element + c * plane + i * block.pixels`.
struct TexelRun {
  Index texel;
  Index count;
  Index element;
  Index channels;
  bool is_second_pixel;  // Of a texel that holds two.
};

template <class Visit>
void for_each_run(const Layout& layout, const Grid& grid, const Visit& visit) {
  const Index pixels = layout.block.pixels;
  const Index texel_channels = Index{4} * layout.slices_per_texel();
  const Index columns = Index{1} << layout.column_bits;
  for (Index row = 0; row < grid.images * ceil_div(grid.channels, texel_channels) * grid.height; ++row) {
    const Index y = row % grid.height;
    const Index image = row / grid.height % grid.images;
    const Index channel = row / grid.height / grid.images * texel_channels;
    const Index start = ((image * grid.channels + channel) * grid.height + y) * grid.width;
    for (Index first = 0; first < pixels; ++first) {
      for (Index x = first; x < grid.width;) {
        const Index texel = layout.texel(image, channel / 4, y, x);
        Index count = ceil_div(grid.width - x, pixels);
        if (layout.wraps) count = std::min(count, columns - texel % columns);
        visit(TexelRun{texel, count, start + x, std::min(texel_channels, grid.channels - channel),
                       first % layout.pixels_per_texel() == 1});
        x += count * pixels;
      }
    }
  }
}

}  // namespace

Packing Table::packing() const {
  const int slices = vec4s_per_texel(storage);
  return {{1, sheets * 4 * slices, rows, texels_per_row()}, storage, {slices, 1}, unit};
}

void Table::pack(std::uint32_t* texels, const std::function<Index(Index, Index)>& start) const {
  std::vector<float> values;
  for (Index sheet = 0; sheet < sheets; ++sheet) {
    for (Index row = 0; row < rows; ++row) encode_row(*this, sheet, row, values, texels + start(sheet, row));
  }
}

Table table_of(const Tensor& tensor, Storage storage, float unit) {
  const Grid grid = Grid::of(tensor.shape());
  const auto fill = [grid, elements = FloatReader(tensor)](Index sheet, Index y, float* values) {
    const Index first_channel = sheet % grid.slices() * 4;
    for (Index c = 0; c < std::min<Index>(4, grid.channels - first_channel); ++c) {
      const Index start = ((sheet / grid.slices() * grid.channels + first_channel + c) * grid.height + y) * grid.width;
      for (Index x = 0; x < grid.width; ++x) values[4 * x + c] = elements[start + x];
    }
  };
  return {grid.images * grid.slices(),
          grid.height,
          grid.width,
          storage,
          fill,
          {{tensor}, {grid.images, grid.channels}},
          unit};
}

void pack(const Layout& layout, const Grid& grid, std::span<const float> values, std::uint32_t* texels) {
  const Index plane = grid.height * grid.width;
  const Index texel_channels = Index{4} * layout.slices_per_texel();
  std::vector<float> interleaved(layout.tile_width() * texel_channels);
  for_each_run(layout, grid, [&](const TexelRun& run) {
    const bool is_plain = texel_channels == 4 && layout.block.pixels == 1;
    if (is_plain) interleave(&values[run.element], plane, run.channels, run.count, interleaved.data());
    for (Index c = 0; c < run.channels && !is_plain; ++c) {
      const float* source = &values[run.element + c * plane];
      for (Index i = 0; i < run.count; ++i) interleaved[i * texel_channels + c] = source[i * layout.block.pixels];
    }
    count_in(layout.unit, interleaved);
    std::uint32_t* words = texels + run.texel * texel_bytes(layout.storage) / 4;
    if (layout.pixels_per_texel() == 1) return encode(layout.storage, interleaved.data(), run.count, words);
    for (Index i = 0; i < 4 * run.count; ++i) {
      const std::uint32_t half = to_half(interleaved[i]);
      words[i] = run.is_second_pixel ? words[i] | half << 16 : half;
    }
  });
}

Texels pack(const Layout& layout, const Table& table, const Strip& strip) {
  const Index width = layout.extent().width;
  const Index cells = layout.cells();
  const Index words = texel_bytes(layout.storage) / 4;
  Texels texels(strip.rows * width * words);
  std::vector<float> values;
  Texels encoded(table.words_per_row());
  Index encoded_line = -1;  // Lines are the rows of all sheets. One that wraps is needed for several rows of texels.
  for (Index v = strip.first_row; v < strip.first_row + strip.rows; ++v) {
    const Index first_cell = ((Index{strip.layer} << layout.row_bits) + v / layout.cell_height()) << layout.column_bits;
    for (Index u = 0; u < width;) {
      const Index cell = first_cell + u / layout.cell_width();
      if (cell >= cells) break;
      const Index line = layout.wraps ? cell / layout.tile_width() : cell * table.rows + v % table.rows;
      const Index x = layout.wraps ? cell % layout.tile_width() : 0;
      const Index count = std::min(layout.tile_width() - x, width - u);
      if (line != encoded_line) encode_row(table, line / table.rows, line % table.rows, values, encoded.data());
      encoded_line = line;
      std::copy_n(&encoded[x * words], count * words, &texels[((v - strip.first_row) * width + u) * words]);
      u += count;
    }
  }
  return texels;
}

std::vector<float> unpack(const Layout& layout, const Grid& grid, const std::uint32_t* texels) {
  const Index plane = grid.height * grid.width;
  const bool pairs = layout.storage == Storage::half_pairs;
  std::vector<float> values(grid.images * grid.channels * plane);
  for_each_run(layout, grid, [&](const TexelRun& run) {
    if (!pairs && run.channels == 4 && layout.block.pixels == 1) {
      float* first = &values[run.element];
      return take_apart(texels + run.texel * 4, run.count, first, first + plane, first + 2 * plane, first + 3 * plane);
    }
    for (Index c = 0; c < run.channels; ++c) {
      const std::uint32_t* words = texels + run.texel * 4 + c % 4;
      const int shift = c >= 4 || run.is_second_pixel ? 16 : 0;
      float* target = &values[run.element + c * plane];
      for (Index i = 0; i < run.count; ++i) {
        const std::uint32_t word = words[i * 4];
        target[i * layout.block.pixels] =
            pairs ? from_half(static_cast<std::uint16_t>(word >> shift)) : same_bits<float>(word);
      }
    }
  });
  if (layout.unit == 1) return values;
  for (float& value : values) value *= layout.unit;
  return values;
}

}  // namespace texelnet::ir
