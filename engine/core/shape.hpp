#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "texelnet/tensor.hpp"

namespace texelnet {

using Index = std::int64_t;

inline constexpr int max_rank = 6;            // On the GPU.
inline constexpr int max_constant_rank = 64;  // As in NumPy.

// Shaders hold integers as floats.
inline constexpr Index max_exact_integer = Index{1} << 24;

// Shaders count elements in 32 bits, with room to spare for padding.
inline constexpr Index max_elements = Index{1} << 30;

// A few bytes of a model can ask for a constant of any size, so those that folding makes have a lower limit.
inline constexpr Index max_folded_elements = Index{1} << 26;

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }
constexpr Index floor_mod(Index a, Index b) { return ((a % b) + b) % b; }
constexpr Index floor_div(Index a, Index b) { return (a - floor_mod(a, b)) / b; }

inline int rank_of(const Shape& shape) { return static_cast<int>(shape.size()); }

// Throws for a negative size, or past max_elements.
Index element_count(const Shape& shape);

// The elements in axes `first` up to but without `last`.
Index element_count(const Shape& shape, int first, int last);

// Like element_count(), but throws past max_folded_elements.
Index folded_count(const Shape& shape);

// The row-major distance between neighbours along each axis.
Shape strides_of(const Shape& shape);

// `axis` counted from the front. Throws if it is out of range.
int resolve_axis(Index axis, int rank);

// Resolves each axis. Throws if one appears twice.
std::vector<int> resolve_axes(const std::vector<Index>& axes, int rank);

// `shape` with ones in front, up to `rank`.
Shape with_rank(Shape shape, int rank);

// The strides at which a tensor of `shape` is read when it is broadcast to `rank` axes: 0 where it repeats.
Shape broadcast_strides(const Shape& shape, int rank);

inline Index offset_of(const Shape& position, const Shape& strides) {
  return std::inner_product(position.begin(), position.end(), strides.begin(), Index{0});
}

// Steps `position` to the next element in row-major order.
void advance(Shape& position, const Shape& shape);

// Calls `visit(i, j)` for each element i of `to`, where j is the element of `from` that is broadcast onto it.
template <class Visit>
void for_each_broadcast(const Shape& from, const Shape& to, const Visit& visit) {
  const Shape strides = broadcast_strides(from, rank_of(to));
  Shape position(to.size());
  for (Index i = 0, count = element_count(to); i < count; ++i, advance(position, to)) {
    visit(i, offset_of(position, strides));
  }
}

}  // namespace texelnet
