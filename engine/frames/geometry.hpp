#pragma once

#include <array>
#include <optional>

#include "frames/ends.hpp"

// The numbers that boundary draws need. Positions are in pixels from the top left corner.
namespace texelnet::frames {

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

  // Whether a texel holds the channels of one pixel.
  bool is_sliced() const { return channel_axis == 1; }
};

// Two rows of three.
std::array<float, 6> input_to_picture(const SourceData& source, int width, int height);

// `values` of shaders/source.glsl and shaders/target.glsl.
std::array<float, 56> source_uniforms(const SourceData& source, const PictureAxes& input, DataType type);
std::array<float, 8> target_uniforms(const TargetData& target, const PictureAxes& output);

}  // namespace texelnet::frames
