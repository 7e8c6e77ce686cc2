#pragma once

#include <memory>

#include "layers/composite.hpp"

// Convolutions and pools with three spatial axes, made of those with two.
namespace texelnet::layers {

// An operator that is `flat`, unless its input has five axes.
std::shared_ptr<const graph::Operator> with_volumes(std::shared_ptr<const GpuOperator> flat,
                                                    Composite::Compose compose);

Parts convolve_volume(Composer& composer);
Parts convolve_volume_transposed(Composer& composer);
Parts max_pool_volume(Composer& composer);
Parts average_pool_volume(Composer& composer);

}  // namespace texelnet::layers
