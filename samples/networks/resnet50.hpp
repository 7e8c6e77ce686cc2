#pragma once

#include "texelnet/network.hpp"
#include "texelnet/weights.hpp"

namespace networks {

// Classifies the input "image", {1, 3, size, size}, which is RGB less ImageNet's mean and over its deviation. The
// outputs are "logits" and "probabilities". The weights are named as timm and torchvision name them.
texelnet::Network resnet50(const texelnet::Weights& weights, std::int64_t size = 224);

}  // namespace networks
