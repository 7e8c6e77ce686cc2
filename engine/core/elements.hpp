#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "core/shape.hpp"
#include "core/stored_elements.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

struct detail::TensorAccess {
  // A tensor whose packed elements `fill` writes, so that they need not lie anywhere else first.
  static Tensor filled_by(DataType type, Shape shape, const std::function<void(std::span<std::byte>)>& fill);

  // One of `count` elements that lie in a store.
  static Tensor of_stored(DataType type, Index count, std::unique_ptr<StoredElements> elements);

  // Null unless it was made that way.
  static StoredElements* stored(const Tensor& tensor);

  // The elements as the tensor holds them: packed, in its own type. Like any call that gives them all at once, it takes
  // them out of a store. So read weights with the readers below.
  static std::span<const std::byte> packed(const Tensor& tensor);

  // Only its copies, in any shape, ever have the same number.
  static Index serial_number(const Tensor& tensor);
};

// The elements of any tensor, converted as by a cast.
std::vector<float> floats_of(const Tensor& tensor);
std::vector<Index> integers_of(const Tensor& tensor);

// Reads a tensor's packed elements where they lie.
class ByteReader {
 public:
  explicit ByteReader(Tensor tensor);

  // Good until the next read, and up to the next multiple of 8 bytes.
  const std::byte* at(Index offset) const { return stored_ == nullptr ? packed_ + offset : stored_->at(offset); }

 private:
  Tensor tensor_;
  StoredElements* stored_;
  const std::byte* packed_;
};

// Reads the elements of any tensor as floats, one by one, so that large weights never need a widened copy.
class FloatReader {
 public:
  explicit FloatReader(const Tensor& tensor);

  float operator[](Index i) const { return floats_ != nullptr ? floats_[i] : widen_(bytes_, i); }

 private:
  ByteReader bytes_;
  const float* floats_;  // Set if the tensor is float32, and in memory.
  float (*widen_)(const ByteReader& bytes, Index i);
};

}  // namespace texelnet
