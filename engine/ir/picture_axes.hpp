#pragma once

#include <optional>

#include "core/shape.hpp"

namespace texelnet::ir {

// Which axes of a tensor make a picture.
struct PictureAxes {
  int x_axis;
  int y_axis;
  int channel_axis;  // -1 if there is none.
  int width;
  int height;
  int channels;

  // It takes HW, CHW and HWC, with or without a batch of one. The channels are the shorter end.
  static std::optional<PictureAxes> of(const Shape& shape);

  // The same picture, once the last of its four axes has moved to second place.
  PictureAxes turned() const;

  // The same axes of a tensor of another size.
  PictureAxes in(const Shape& shape) const;
  PictureAxes at_any_size() const { return {x_axis, y_axis, channel_axis, 0, 0, channels}; }

  // Whether a texel holds the channels of one pixel.
  bool is_sliced() const { return channel_axis == 1; }
  bool operator==(const PictureAxes&) const = default;
};

}  // namespace texelnet::ir
