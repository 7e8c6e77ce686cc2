#pragma once

#include <vector>

#include "layers/convolution.hpp"

namespace texelnet::layers {

// The variants that take several passes, where those have a chance. Each has a grouped convolution at its heart.
std::vector<ir::Variant> variants_in_passes(const Convolution& convolution, const Size& images,
                                            const ir::Situation& situation);

}  // namespace texelnet::layers
