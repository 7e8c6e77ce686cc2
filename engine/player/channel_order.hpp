#pragma once

#include "texelnet/tensor.hpp"

// For the ports in compiler::TurnedPorts. Each takes and gives a float32 tensor of four axes.
namespace texelnet::player {

Tensor with_channels_first(const Tensor& channels_last);
Tensor with_channels_last(const Tensor& channels_first);

}  // namespace texelnet::player
