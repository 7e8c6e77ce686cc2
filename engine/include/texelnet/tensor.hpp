#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "texelnet/export.hpp"

namespace texelnet {

namespace detail {
struct TensorAccess;
}  // namespace detail

/// Sizes, outermost first. Pictures are {batch, channels, height, width}.
using Shape = std::vector<std::int64_t>;

/// A size of a network's input that each frame may choose.
inline constexpr std::int64_t any_size = -1;

/// Element types, numbered as ONNX numbers them.
enum class DataType {
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
};

/// The type's name, as spelled above.
TEXELNET_API std::string to_string(DataType type);

/// A shape as text, such as "1x3x224x224". An open size is "?", and rank 0 is "scalar".
TEXELNET_API std::string to_string(const Shape& shape);

/// An immutable row-major array in host memory. Copies are cheap, share their data, and are safe on any thread.
/// It holds its elements in their own type, so that a byte costs a byte.
class TEXELNET_API Tensor {
 public:
  /// No tensor, as for a bias that is left out.
  Tensor() = default;

  /// A float32 tensor that takes over `values`.
  Tensor(Shape shape, std::vector<float> values);

  /// A float32 tensor that copies a plain array.
  static Tensor from_floats(Shape shape, std::span<const float> values);

  /// An int64 tensor.
  static Tensor from_integers(Shape shape, std::vector<std::int64_t> values);

  /// Decodes packed little-endian elements of `type`, which need no alignment.
  static Tensor from_bytes(DataType type, Shape shape, std::span<const std::byte> bytes);

  /// False for a default-constructed tensor.
  explicit operator bool() const noexcept { return data_ != nullptr; }

  /// The sizes.
  const Shape& shape() const noexcept { return shape_; }

  /// The element type.
  DataType type() const noexcept { return type_; }

  /// The number of elements.
  std::size_t size() const noexcept;

  /// The elements of a float32 tensor, valid while it or a copy lives. It throws for other types: cast() those first.
  std::span<const float> floats() const;

  /// The elements of an int64 tensor, likewise.
  std::span<const std::int64_t> integers() const;

  /// The elements as packed little-endian values of type().
  std::vector<std::byte> to_bytes() const;

  /// Gives up those packed elements, for you to keep and change, and leaves no tensor. They are copied only if another
  /// tensor shares them.
  std::shared_ptr<std::byte> release_bytes();

  /// The same values as another type, by the rules of ONNX's Cast.
  Tensor cast(DataType type) const;

  /// The same elements in another shape.
  Tensor reshaped(Shape shape) const;

 private:
  friend struct detail::TensorAccess;
  struct Data;
  Shape shape_;
  DataType type_ = DataType::float32;
  std::shared_ptr<const Data> data_;
};

/// Describes an input or an output.
struct TensorInfo {
  std::string name;                   ///< Its name in the network.
  Shape shape;                        ///< Its sizes; any_size where they are open.
  DataType type = DataType::float32;  ///< Its element type.
};

}  // namespace texelnet
