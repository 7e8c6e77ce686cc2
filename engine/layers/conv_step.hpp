#pragma once

#include <algorithm>
#include <vector>

#include "ir/kernel.hpp"
#include "layers/convolution.hpp"

// What one step of a convolution's loop does under a variant. The shader, the weights and the cost all follow from it.
namespace texelnet::layers {

// Which input channels the tiles of a convolution read. They are counted in fetches, of one slice or a pair.
struct InputSpan {
  InputSpan(const Convolution& convolution, const ir::Variant& variant);

  Index first_fetch(Index tile) const {
    return tile * tile_channels / outputs_per_group * inputs_per_group / fetch_channels;
  }

  Index tile_channels;
  Index tiles;  // Of one image.
  Index fetch_channels;
  Index outputs_per_group;
  Index inputs_per_group;
  Index used_channels;  // Of a fetch, in each sum. Fewer than it holds if the input has fewer, as a picture does.
  Index fetches = 0;    // The most that a tile reads.
  bool may_pass_the_end = false;  // A group's last tile may then read beyond the input's channels.
};

// A step is a few rounds. Each round loads some weights, and multiplies them with one input for each lane.
// Plainly done, a round is a tap and a lane is a pixel. Winograd's F(2,3) does three taps in four rounds, and its lanes
// are pairs of pixels, so it has two thirds of the products.
// The shader holds sums, weights and inputs in numbered variables, since arrays take SwiftShader 1.7 times as long.
struct ConvolutionStep {
  ConvolutionStep(const Convolution& convolution, const ir::Variant& variant);

  // The weight of a round, from those of the step's taps.
  static float winograd_weight(Index round, float first, float middle, float last);

  InputSpan span;
  Index rounds;
  Index lanes;
  Index sums;        // For each slice.
  Index vectors;     // Of weights, in one round.
  Index positions;   // How many times the outer loop must move the taps to cover the window.
  Index x_multiple;  // What the position of the first tap, before the padding is taken off, is always a multiple of.

  // The input columns that it fetches, relative to the block's first pixel.
  std::vector<Index> offsets;
  std::vector<Index> first_round;  // That uses that column.
  std::vector<Index> is_masked;    // Whether that column can lie in the padding.

  // For round * lanes + lane: the column that is its input, or for Winograd the two that make it; and its sum.
  std::vector<Index> first;
  std::vector<Index> second;
  std::vector<Index> sum;

  Index weight_vectors() const { return rounds * vectors; }
  Index weight_loads(const ir::Variant& variant) const { return ceil_div(weight_vectors(), variant.weights_at_once()); }
  Index weight_bytes(const ir::Variant& variant) const {
    const int vec4_bytes = texel_bytes(variant.weight_storage) / vec4s_per_texel(variant.weight_storage);
    return weight_loads(variant) * variant.weights_at_once() * vec4_bytes;
  }
  Index masks() const { return std::count(is_masked.begin(), is_masked.end(), 1); }
  Index multiply_adds() const { return weight_vectors() * lanes; }

 private:
  Index column_at(Index offset);
  void find_padded_columns(const Slide& x, const ir::Variant& variant);
};

}  // namespace texelnet::layers
