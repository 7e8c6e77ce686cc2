#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/shape.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

struct detail::TensorAccess {
  // A tensor whose packed elements `fill` writes, so that they need not lie anywhere else first.
  static Tensor filled_by(DataType type, Shape shape, const std::function<void(std::span<std::byte>)>& fill);

  // The elements as the tensor holds them: packed, in its own type.
  static std::span<const std::byte> packed(const Tensor& tensor);
};

// The elements of any tensor, converted as by a cast.
std::vector<float> floats_of(const Tensor& tensor);
std::vector<Index> integers_of(const Tensor& tensor);

// Reads the elements of any tensor as floats, one by one, so that large weights never need a widened copy.
class FloatReader {
 public:
  explicit FloatReader(Tensor tensor);

  float operator[](Index i) const { return floats_ != nullptr ? floats_[i] : widen_(packed_, i); }

 private:
  Tensor tensor_;
  const float* floats_;  // Set if the tensor is float32.
  const std::byte* packed_;
  float (*widen_)(const std::byte* packed, Index i);
};

}  // namespace texelnet
