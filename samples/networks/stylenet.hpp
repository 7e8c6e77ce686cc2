#pragma once

#include "texelnet/network.hpp"
#include "texelnet/weights.hpp"

namespace networks {

// StyleNet halves the picture twice and doubles it twice, so it rounds each side up to a multiple of this.
inline constexpr int stylenet_size_multiple = 4;

// Paints the input "image" as the output "styled". Both are {1, 3, height, width}, RGB from 0 to 1.
// The weights say which variant it is.
texelnet::Network stylenet(const texelnet::Weights& weights, std::int64_t height = texelnet::any_size,
                           std::int64_t width = texelnet::any_size);

// The size of the first and last convolution, which names the variant: 3 or 9.
int stylenet_kernel(const texelnet::Weights& weights);

// No pixel of the painting depends on a pixel that is further away than this.
int stylenet_reach(const texelnet::Weights& weights);

}  // namespace networks
