#include "player/channel_order.hpp"

#include <algorithm>

#include "core/shape.hpp"

namespace texelnet::player {
namespace {

// Transposes each image as a matrix. It goes band by band, so that neither side leaves the cache.
std::vector<float> transposed_images(std::span<const float> values, Index rows, Index columns) {
  constexpr Index band = 256;
  std::vector<float> moved(values.size());
  for (Index image = 0; image < std::ssize(values); image += rows * columns) {
    for (Index top = 0; top < rows; top += band) {
      const Index bottom = std::min(top + band, rows);
      for (Index column = 0; column < columns; ++column) {
        for (Index row = top; row < bottom; ++row)
          moved[image + column * rows + row] = values[image + row * columns + column];
      }
    }
  }
  return moved;
}

}  // namespace

Tensor with_channels_first(const Tensor& channels_last) {
  const Shape& shape = channels_last.shape();
  return {{shape[0], shape[3], shape[1], shape[2]},
          transposed_images(channels_last.floats(), shape[1] * shape[2], shape[3])};
}

Tensor with_channels_last(const Tensor& channels_first) {
  const Shape& shape = channels_first.shape();
  return {{shape[0], shape[2], shape[3], shape[1]},
          transposed_images(channels_first.floats(), shape[1], shape[2] * shape[3])};
}

}  // namespace texelnet::player
