#pragma once

#include <array>
#include <vector>

#include "plan/plan.hpp"

namespace texelnet::plan {

struct Draw {
  ir::Region region;
  std::array<int, 4> arguments;  // For `uniform ivec4 tn_draw` in shaders/prelude.glsl.
  bool blends = false;
  Index uniform_offset = 0;  // In bytes, from the start of the pass's uniforms.
  int kept_channels = 0;     // Of each slice. So many of the first are not written.
  bool starts_job = false;   // The draws before it are flushed.
};

// The draws that cover a tensor with this grid, and no more of its texture.
std::vector<Draw> draws_over(const Form& form, const ir::Grid& grid, const Sharing& sharing = {});

// A pass at one frame's sizes.
struct BoundPass {
  std::vector<int> sizes;
  std::vector<Draw> draws;
  int width = 0;  // Of the corner of the texture that holds all the draws.
  int height = 0;
};

std::vector<BoundPass> bind(const Plan& plan, const Numbers& numbers);

}  // namespace texelnet::plan
