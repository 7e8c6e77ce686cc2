#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

/// Reads a NumPy .npy file or an ONNX .pb tensor, whichever the file holds.
TEXELNET_API Tensor load_tensor(const std::string& path);

/// The same from memory, which may be freed afterwards.
TEXELNET_API Tensor load_tensor(std::span<const std::byte> bytes);

/// The bytes of a .npy file that holds `tensor`. NumPy has no bfloat16, so that becomes float32.
TEXELNET_API std::vector<std::byte> to_npy(const Tensor& tensor);

}  // namespace texelnet
