#pragma once

#include "ir/picture_axes.hpp"
#include "plan/plan.hpp"

namespace texelnet::plan {

enum class PictureFormat { rgba, external, yuv };

// A draw that brings something into a plan's textures, or takes it out.
struct Crossing {
  enum class Kind { picture_in, copy, picture_out };

  Kind kind;
  Form from = {};
  Form to = {};
  // For pictures. The width and the height of the axes are left at zero.
  int rank = 0;
  ir::PictureAxes axes = {};
  DataType type = DataType::float32;
  PictureFormat format = PictureFormat::rgba;
  bool antialiases = false;
  bool is_mask = false;  // It draws only one channel.

  bool operator==(const Crossing&) const = default;
};

// Its program. The formulas' variables are the four sizes of the grid that it stores, or else of the one that it reads.
struct CrossingProgram {
  Shaders shaders;
  Arguments arguments;
  Formulas formulas;
};

}  // namespace texelnet::plan
