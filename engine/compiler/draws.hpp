#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "ir/kernel.hpp"

namespace texelnet::compiler {

struct Draw {
  ir::Region region;
  std::array<int, 4> arguments;  // For `uniform ivec4 tn_draw` in shaders/prelude.glsl.
  bool blends = false;
  Index uniform_offset = 0;  // In bytes, from the start of the pass's uniforms.
  bool starts_job = false;   // The draws before it are flushed.
};

// What a pass keeps in a uniform buffer. Each draw binds a range of it.
struct UniformSpec {
  Index bytes = 0;  // 0 if the pass has no block.
  std::function<ir::Texels()> contents = {};
};

struct Drawing {
  std::vector<Draw> draws;
  UniformSpec uniforms = {};
};

// The draws that cover a whole layout.
Drawing draws_over(const ir::Layout& layout, const ir::Variant& variant = {});

// The same with a table in a uniform block. A draw covers only the tiles whose sheets are in the block.
Drawing draws_over(const ir::Layout& layout, const ir::Variant& variant, const ir::Table& table, Index alignment);

}  // namespace texelnet::compiler
