#pragma once

#include <vector>

#include "glsl/kernel.hpp"
#include "layers/convolution.hpp"

namespace texelnet::layers {

// Which input channels the tiles of a dense convolution read. A unit is the channels of one step.
struct InputSpan {
  InputSpan(const Convolution& convolution, const glsl::Variant& variant);

  Index first_unit(Index tile) const {
    return tile * tile_channels / outputs_per_group * inputs_per_group / unit_channels;
  }

  Index tile_channels;
  Index unit_channels;
  Index outputs_per_group;
  Index inputs_per_group;
  Index used_channels;  // Of a unit. Fewer than it holds if the input has fewer, as a picture does.
  Index units = 0;      // The most that a tile reads.
};

// The input columns that one step fetches, relative to its first. Neighbouring pixels' windows share them.
struct Columns {
  Columns(const Slide& x, const glsl::Variant& variant);

  std::vector<Index> offsets;
  std::vector<Index> under_tap;  // For tap * pixels + pixel, a position in `offsets`.
};

// The variants that a device can run, each with its estimated cost.
std::vector<glsl::Variant> dense_variants(const Convolution& convolution, Index images,
                                          const glsl::Situation& situation);
std::vector<glsl::Variant> depthwise_variants(const Convolution& convolution, Index images,
                                              const glsl::Situation& situation);

}  // namespace texelnet::layers
