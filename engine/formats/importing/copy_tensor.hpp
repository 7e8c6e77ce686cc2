#pragma once

#include "core/elements.hpp"
#include "core/system/files.hpp"

namespace texelnet::importing {

// Like Tensor::from_bytes(), for `bytes` of the right length. If they are part of a file, it never lies in memory
// beside its copy. `file` is null for a model in memory.
inline Tensor copy_tensor(DataType type, const Shape& shape, std::span<const std::byte> bytes, const MappedFile* file) {
  if (file == nullptr) return Tensor::from_bytes(type, shape, bytes);
  return detail::TensorAccess::filled_by(type, shape, [&](std::span<std::byte> to) { file->copy(bytes, to.data()); });
}

}  // namespace texelnet::importing
