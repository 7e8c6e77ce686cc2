#pragma once

#include <array>

#include "core/storage.hpp"
#include "ir/picture_axes.hpp"
#include "player/ends.hpp"
#include "player/picture_values.hpp"

// The numbers that boundary draws need. Positions are in pixels from the top left corner.
namespace texelnet::player {

using ir::PictureAxes;

// Two rows of three.
std::array<float, 6> input_to_picture(const SourceData& source, int width, int height);

// The width and the height of the source's region, once it is turned.
std::array<double, 2> turned_size(const SourceData& source);

// `values` of shaders/source.glsl and shaders/target.glsl. The picture takes a corner of a texture of this `room`.
std::array<float, 60> source_uniforms(const SourceData& source, const PictureAxes& input,
                                      const PictureValues& input_values, bool is_grey, const Extent& room);
std::array<float, 8> target_uniforms(const TargetData& target, const PictureAxes& output);

}  // namespace texelnet::player
