#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace texelnet::xnnpack {

using Sizes = std::vector<std::size_t>;

// Axes as they lie in memory, outermost first.
using Order = std::vector<std::size_t>;

std::size_t product(const Sizes& sizes);

// Row-major order.
Order plain_order(std::size_t rank);

// The same with one axis innermost. For axis 1 of a picture that is NHWC, which XNNPACK works in.
Order with_last(std::size_t axis, std::size_t rank);

Sizes permuted(const Sizes& sizes, const Order& order);

// Where the elements of a tensor lie in a buffer.
struct Layout {
  // With no gaps.
  static Layout dense(const Sizes& shape, const Order& order);

  bool is_dense(const Order& order) const;

  // The order that suits it best.
  Order order() const;

  // With axes of one in front, up to `rank`.
  Layout with_rank(std::size_t rank) const;

  Sizes shape;
  Sizes strides;
  std::size_t offset = 0;
};

// Copies between two layouts of the same shape.
class Copy {
 public:
  Copy(const Layout& from, const Layout& to);
  void operator()(const float* from, float* to) const { copy(0, from + from_offset_, to + to_offset_); }

 private:
  struct Loop {
    std::size_t count;
    std::size_t from_stride;
    std::size_t to_stride;
  };

  void copy(std::size_t depth, const float* from, float* to) const;

  std::vector<Loop> loops_;  // Outermost first; at least two.
  std::size_t from_offset_;
  std::size_t to_offset_;
};

// The elements of a row-major array in another order.
std::vector<float> reordered(const float* values, const Sizes& shape, const Order& order);

}  // namespace texelnet::xnnpack
