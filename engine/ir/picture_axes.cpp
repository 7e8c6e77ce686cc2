#include "ir/picture_axes.hpp"

namespace texelnet::ir {

std::optional<PictureAxes> PictureAxes::of(const Shape& shape) {
  const int rank = rank_of(shape);
  if (rank < 2 || rank > 4 || (rank == 4 && shape[0] != 1) || element_count(shape) == 0) return std::nullopt;
  const auto size = [&](int axis) { return static_cast<int>(shape[axis]); };
  if (rank == 2) return PictureAxes{1, 0, -1, size(1), size(0), 1};
  const int first = rank - 3;
  const int last = rank - 1;
  if (shape[first] <= shape[last]) return PictureAxes{last, last - 1, first, size(last), size(last - 1), size(first)};
  return PictureAxes{first + 1, first, last, size(first + 1), size(first), size(last)};
}

PictureAxes PictureAxes::in(const Shape& shape) const {
  const auto size = [&](int axis) { return axis < 0 ? 1 : static_cast<int>(shape[axis]); };
  return {x_axis, y_axis, channel_axis, size(x_axis), size(y_axis), size(channel_axis)};
}

PictureAxes PictureAxes::turned() const {
  const auto moved = [](int axis) { return axis % 3 + 1; };
  return {moved(x_axis), moved(y_axis), moved(channel_axis), width, height, channels};
}

}  // namespace texelnet::ir
