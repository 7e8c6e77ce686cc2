#pragma once

#include "ir/kernel.hpp"
#include "layers/convolution.hpp"

namespace texelnet::layers {

// Nothing unless they are really halves, bfloats, or integers times a scale.
std::optional<NarrowWeights> narrow_weights(const Convolution& convolution);

// Whether the variant multiplies by the weights themselves and in 32 bits, so that it can hold them in that form.
bool can_use_narrow_weights(const Convolution& convolution, const ir::Variant& variant);

// A convolution's constants, in the order in which a variant's shader reads them.
// They are never written into the shader: llvmpipe runs that a third faster, but compiles only 4,000 weights a second.
struct ConvolutionTables {
  ConvolutionTables(const Convolution& convolution, const ir::Variant& variant);

  std::vector<float> scales;  // What each output's sum is multiplied by. There is one if they are all the same.
  ir::Table weights;          // A sheet for each partial sum of each tile, with a row for each position of the taps.
  ir::Table bias;             // A row with a vec4 for each slice. If there are several scales, a second row has them.
};

}  // namespace texelnet::layers
