#include "layout.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace texelnet::xnnpack {

std::size_t product(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

Order plain_order(std::size_t rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order with_last(std::size_t axis, std::size_t rank) {
  Order order = plain_order(rank);
  std::stable_partition(order.begin(), order.end(), [&](std::size_t other) { return other != axis; });
  return order;
}

Sizes permuted(const Sizes& sizes, const Order& order) {
  Sizes result;
  for (std::size_t axis : order) result.push_back(sizes[axis]);
  return result;
}

Layout Layout::dense(const Sizes& shape, const Order& order) {
  Layout layout{shape, Sizes(shape.size())};
  std::size_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    layout.strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return layout;
}

bool Layout::is_dense(const Order& order) const {
  const Sizes wanted = dense(shape, order).strides;
  return std::all_of(order.begin(), order.end(),
                     [&](std::size_t axis) { return shape[axis] == 1 || strides[axis] == wanted[axis]; });
}

Order Layout::order() const {
  Order axes = plain_order(shape.size());
  std::stable_sort(axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) { return strides[a] > strides[b]; });
  return axes;
}

Layout Layout::with_rank(std::size_t rank) const {
  Layout layout = *this;
  layout.shape.insert(layout.shape.begin(), rank - shape.size(), 1);
  layout.strides.insert(layout.strides.begin(), rank - shape.size(), product(shape));
  return layout;
}

Copy::Copy(const Layout& from, const Layout& to) : from_offset_(from.offset), to_offset_(to.offset) {
  for (std::size_t axis : to.order()) {
    Loop loop{to.shape[axis], from.strides[axis], to.strides[axis]};
    if (loop.count == 1) continue;
    if (!loops_.empty() && loops_.back().from_stride == loop.count * loop.from_stride &&
        loops_.back().to_stride == loop.count * loop.to_stride) {
      loop.count *= loops_.back().count;
      loops_.pop_back();
    }
    loops_.push_back(loop);
  }
  while (loops_.size() < 2) loops_.insert(loops_.begin(), {1, 0, 0});
}

void Copy::copy(std::size_t depth, const float* from, float* to) const {
  const Loop outer = loops_[depth];
  if (depth + 2 < loops_.size()) {
    for (std::size_t i = 0; i < outer.count; ++i)
      copy(depth + 1, from + i * outer.from_stride, to + i * outer.to_stride);
    return;
  }
  const Loop inner = loops_.back();
  if (inner.from_stride == 1 && inner.to_stride == 1) {
    for (std::size_t i = 0; i < outer.count; ++i) {
      std::copy_n(from + i * outer.from_stride, inner.count, to + i * outer.to_stride);
    }
    return;
  }
  // In strips, so that a transposition reads from few cache lines at a time.
  constexpr std::size_t strip = 16;
  for (std::size_t first = 0; first < inner.count; first += strip) {
    const std::size_t end = std::min(first + strip, inner.count);
    for (std::size_t i = 0; i < outer.count; ++i) {
      for (std::size_t j = first; j < end; ++j) {
        to[i * outer.to_stride + j * inner.to_stride] = from[i * outer.from_stride + j * inner.from_stride];
      }
    }
  }
}

std::vector<float> reordered(const float* values, const Sizes& shape, const Order& order) {
  std::vector<float> result(product(shape));
  Copy(Layout::dense(shape, plain_order(shape.size())), Layout::dense(shape, order))(values, result.data());
  return result;
}

}  // namespace texelnet::xnnpack
