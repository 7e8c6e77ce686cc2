#pragma once

#include "frames/geometry.hpp"
#include "runtime/plan.hpp"

namespace texelnet::frames {

// Stores a picture in the input `term`. The picture's planes are its first textures.
glsl::ProgramSpec source_program(const runtime::Plan& plan, const glsl::Term& term, const PictureAxes& axes,
                                 DataType type, SourceData::Kind kind);

// Draws the output `term`, which is its only texture: every channel, or one as a `mask`.
glsl::ProgramSpec target_program(const runtime::Plan& plan, const glsl::Term& term, const PictureAxes& axes, bool mask);

}  // namespace texelnet::frames
