#pragma once

#include <cstddef>
#include <span>

#include "texelnet/tensor.hpp"

namespace texelnet {

bool is_npy(std::span<const std::byte> bytes);

// Reads format versions 1 to 3, in either byte order and either axis order.
Tensor decode_npy(std::span<const std::byte> bytes);

}  // namespace texelnet
