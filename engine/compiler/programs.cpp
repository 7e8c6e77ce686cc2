#include "compiler/programs.hpp"

#include <algorithm>

#include "compiler/pruning.hpp"
#include "compiler/template.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

using Computes = ir::KernelCode::Computes;

// How the vec4s of a block, which are numbered by slice and then by pixel, make up its targets. A target of fp16 pairs
// has a `first` and a `second`. Any other has only a first.
ir::Bindings target_bindings(const ir::Packing& packing) {
  const ir::Block& block = packing.block;
  const int to_second = packing.slices_per_texel() == 2 ? block.pixels : 1;
  std::vector<Index> first;
  std::vector<Index> second;
  for (int slice = 0; slice < block.slices; slice += packing.slices_per_texel()) {
    for (int pixel = 0; pixel < block.pixels; pixel += packing.pixels_per_texel()) {
      first.push_back(slice * block.pixels + pixel);
      second.push_back(first.back() + to_second);
    }
  }
  return {{"first", first}, {"second", second}};
}

// The finishing function is called for each part of the block: each pair of slices if it takes pairs, or else each
// vec4. These say where each part lies in the block.
ir::Bindings part_bindings(const ir::Packing& packing) {
  const int parts_per_pixel = packing.block.slices / packing.slices_per_texel();
  std::vector<Index> channels;
  std::vector<Index> pixels;
  for (int c = 0; c < parts_per_pixel; ++c) {
    for (int pixel = 0; pixel < packing.block.pixels; ++pixel) {
      channels.push_back(c);
      pixels.push_back(pixel);
    }
  }
  return {{"parts", pixels.size()}, {"parts_per_pixel", parts_per_pixel}, {"part_c", channels}, {"part_x", pixels}};
}

std::string main_of(ShaderAccessors& accessors, Computes computes, const Storing& storing) {
  const ir::Layout& layout = storing.layout;
  ir::Bindings bindings = accessors.layout_bindings(layout, storing.pitch);
  bindings.merge(target_bindings(layout));
  bindings.merge(part_bindings(layout));
  const Size width = ceil_div(storing.pitch.width, layout.block.pixels);
  const Size height = storing.pitch.height;
  bindings.insert({{"real_tile_width", accessors.ratio(width, 1)},
                   {"real_tile_height", accessors.ratio(height, 1)},
                   {"per_tile_width", accessors.ratio(1, width)},
                   {"per_tile_height", accessors.ratio(1, height)},
                   {"per_unit", layout.unit != 1 ? accessors.real(1 / layout.unit) : ""},
                   {"by_block", computes == Computes::block},
                   {"by_slice", computes == Computes::slice},
                   {"by_element", computes == Computes::element},
                   {"vec4s", layout.block.vec4s()},
                   {"channels", std::min<Index>(layout.grid.channels, 4)},
                   {"finishes", !storing.finish.empty()},
                   {"finish", storing.finish},
                   {"may_be_nan", storing.may_be_nan},
                   {"blends", storing.blends}});
  return expand(shaders::pass, bindings);
}

ProgramSpec whole_program(const ShaderAccessors& accessors, const std::string& body) {
  ProgramSpec program{{expand(shaders::cover, {{"prepares", false}}), accessors.declarations() + body},
                      accessors.arguments()};
  program.arguments.sizes.resize(round_up(std::ssize(program.arguments.sizes), 4));
  return program;
}

// A custom layer's text comes after all of ours, so that its macros and default precisions cannot change what ours
// means. Only the call into it follows. The driver's messages count the lines of the user's own text.
ProgramSpec with_user_code(ProgramSpec program, const std::string& declarations, const std::string& interface,
                           const ir::UserCode& user) {
  const auto own_part = [&](const std::string& glsl, bool is_vertex) {
    return interface + user.constants + "#line 1\n" + glsl + "\n" +
           expand(shaders::custom_call, {{"is_vertex", is_vertex}});
  };
  program.shaders.fragment += own_part(user.fragment, false);
  if (!user.vertex.empty()) {
    program.shaders.vertex = declarations + expand(shaders::cover, {{"prepares", true}}) + own_part(user.vertex, true);
  }
  return program;
}

}  // namespace

ProgramSpec program_with(const ShaderAccessors& accessors, const std::string& body) {
  ProgramSpec program = whole_program(accessors, body);
  program.shaders.fragment = without_unused_functions(program.shaders.fragment);
  return program;
}

ProgramSpec storing_program(ShaderAccessors& accessors, const ir::KernelCode& code, const Storing& storing) {
  const std::string kernel = expand(code.source, code.bindings);
  const std::string main = main_of(accessors, code.computes, storing);
  if (!code.user) return whole_program(accessors, kernel + main);
  const std::string prototype = "vec4 tn_compute_slice(int n, int s, int y, int x);\n";
  return with_user_code(whole_program(accessors, prototype + main), accessors.declarations(), kernel, *code.user);
}

}  // namespace texelnet::compiler
