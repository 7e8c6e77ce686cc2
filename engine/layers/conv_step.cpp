#include "layers/conv_step.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace texelnet::layers {

InputSpan::InputSpan(const Convolution& convolution, const ir::Variant& variant)
    : tile_channels(Index{4} * variant.block.slices),
      tiles(ceil_div(convolution.outputs, tile_channels)),
      fetch_channels(Index{4} * variant.slices_per_fetch),
      outputs_per_group(convolution.outputs_per_group()),
      inputs_per_group(convolution.inputs_per_group()),
      used_channels(convolution.is_depthwise() ? 1 : std::min(fetch_channels, convolution.inputs)) {
  const Index period = convolution.groups == 1 ? 1 : outputs_per_group * fetch_channels;  // Of the pattern, in tiles.
  const Index differing_tiles = std::min(period, tiles);
  for (Index tile = 0; tile < differing_tiles; ++tile) {
    const Index end_group = ceil_div(std::min((tile + 1) * tile_channels, convolution.outputs), outputs_per_group);
    fetches = std::max(fetches, ceil_div(end_group * inputs_per_group, fetch_channels) - first_fetch(tile));
  }
  may_pass_the_end = (first_fetch(tiles - 1) + fetches) * fetch_channels > convolution.inputs;
}

ConvolutionStep::ConvolutionStep(const Convolution& convolution, const ir::Variant& variant)
    : span(convolution, variant),
      rounds(variant.winograd ? 4 : variant.taps),
      lanes(variant.winograd ? variant.block.pixels / 2 : variant.block.pixels),
      sums(variant.winograd ? 4 * lanes : lanes),
      vectors(span.used_channels * variant.block.slices),
      positions(convolution.window.taps() / variant.taps),
      x_multiple(variant.block.pixels * convolution.window.x.stride) {
  // Of the four columns under a pair of pixels, Winograd's rounds take 0 - 2, 1 + 2, 2 - 1 and 1 - 3.
  constexpr std::array<Index, 4> winograd_first{0, 1, 2, 1};
  constexpr std::array<Index, 4> winograd_second{2, 2, 1, 3};
  const Slide& x = convolution.window.x;
  if (variant.taps < x.kernel) x_multiple = std::gcd(x_multiple, variant.taps * x.dilation);
  for (Index round = 0; round < rounds; ++round) {
    for (Index lane = 0; lane < lanes; ++lane) {
      if (variant.winograd) {
        first.push_back(column_at(x.position(2 * lane, winograd_first.at(round))));
        second.push_back(column_at(x.position(2 * lane, winograd_second.at(round))));
      } else {
        first.push_back(column_at(x.position(lane, round)));
      }
      sum.push_back(variant.winograd ? 4 * lane + round : lane);
    }
    first_round.resize(offsets.size(), round);
  }
  find_padded_columns(x, variant);
}

float ConvolutionStep::winograd_weight(Index round, float first, float middle, float last) {
  if (round == 0 || round == 3) return round == 0 ? first : last;
  return 0.5F * first + 0.5F * last + (round == 1 ? 0.5F : -0.5F) * middle;
}

Index ConvolutionStep::column_at(Index offset) {
  const Index column = std::find(offsets.begin(), offsets.end(), offset) - offsets.begin();
  if (column == std::ssize(offsets)) offsets.push_back(offset);
  return column;
}

// The last block of a row may reach past the output's edge. What only those spare pixels read needs no mask.
void ConvolutionStep::find_padded_columns(const Slide& x, const ir::Variant& variant) {
  is_masked.resize(offsets.size());
  const Index pixels = variant.block.pixels;
  const bool is_open = x.output.is_open() || x.input.is_open();
  for (Index pixel = 0; pixel < std::min(pixels, x.output.most()); ++pixel) {
    // In a row of open width, any pixel of a block may be the last.
    const Index pixels_after = is_open ? 0 : (x.output.fixed() - 1 - pixel) % pixels;
    for (Index tap = 0; tap < variant.taps; ++tap) {
      const Index taps_after = variant.taps - 1 - tap;
      if (x.position(pixel, tap) < 0 || x.overhang() > pixels_after * x.stride + taps_after * x.dilation) {
        is_masked[column_at(x.position(pixel, tap))] = 1;
      }
    }
  }
}

}  // namespace texelnet::layers
