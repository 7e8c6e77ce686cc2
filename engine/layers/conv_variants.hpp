#pragma once

#include <vector>

#include "ir/kernel.hpp"
#include "layers/convolution.hpp"

namespace texelnet::layers {

// The variants that a device can run, each with its estimated cost.
std::vector<ir::Variant> convolution_variants(const Convolution& convolution, Index images,
                                              const ir::Situation& situation);

// See Kernel::pending_variant().
ir::Variant pending_convolution_variant(const Convolution& convolution, const DeviceProfile& device,
                                        Precision of_weights);

}  // namespace texelnet::layers
