#pragma once

#include <array>

#include "ir/picture_axes.hpp"
#include "runtime/ends.hpp"
#include "runtime/picture_values.hpp"

// The numbers that boundary draws need. Positions are in pixels from the top left corner.
namespace texelnet::runtime {

using ir::PictureAxes;

// Two rows of three.
std::array<float, 6> input_to_picture(const SourceData& source, int width, int height);

// `values` of shaders/source.glsl and shaders/target.glsl.
std::array<float, 60> source_uniforms(const SourceData& source, const PictureAxes& input,
                                      const PictureValues& input_values, bool is_grey);
std::array<float, 8> target_uniforms(const TargetData& target, const PictureAxes& output);

}  // namespace texelnet::runtime
