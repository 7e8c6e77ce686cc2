#include "core/shape.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace texelnet {

std::string to_string(const Shape& shape) {
  if (shape.size() > max_constant_rank) return text("(", shape.size(), " axes)");
  std::vector<std::string> sizes;
  for (Index size : shape) sizes.push_back(size == any_size ? "?" : std::to_string(size));
  return shape.empty() ? "scalar" : join(sizes, "x");
}

Index element_count(const Shape& shape) { return element_count(shape, 0, rank_of(shape)); }

Index element_count(const Shape& shape, int first, int last) {
  require_support(shape.size() <= max_constant_rank, "a tensor is past the limit of ", max_constant_rank, " axes");
  Index count = 1;
  bool empty = false;
  for (int axis = first; axis < last; ++axis) {
    const Index size = shape[axis];
    require(size >= 0, "the shape ", shape, " has a negative size");
    require_support(size <= max_elements / count, "the shape ", shape, " is past the limit of ", max_elements,
                    " elements");
    count *= std::max<Index>(size, 1);
    empty = empty || size == 0;
  }
  return empty ? 0 : count;
}

Index folded_count(const Shape& shape) {
  const Index count = element_count(shape);
  require_support(count <= max_folded_elements, "a constant of shape ", shape, " is past the limit of ",
                  max_folded_elements, " elements");
  return count;
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (int axis = rank_of(shape) - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

int resolve_axis(Index axis, int rank) {
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> resolve_axes(const std::vector<Index>& axes, int rank) {
  require_support(axes.size() <= max_constant_rank, "it lists more than ", max_constant_rank, " axes");
  std::vector<int> resolved;
  for (Index axis : axes) {
    const int next = resolve_axis(axis, rank);
    require(std::find(resolved.begin(), resolved.end(), next) == resolved.end(), "axis ", axis, " is given twice");
    resolved.push_back(next);
  }
  return resolved;
}

Shape with_rank(Shape shape, int rank) {
  if (rank > rank_of(shape)) shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape broadcast_strides(const Shape& shape, int rank) {
  const Shape padded = with_rank(shape, rank);
  Shape strides = strides_of(padded);
  for (std::size_t axis = 0; axis < padded.size(); ++axis) {
    if (padded[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

void advance(Shape& position, const Shape& shape) {
  for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
    if (++position[axis] < shape[axis]) return;
    position[axis] = 0;
  }
}

}  // namespace texelnet
