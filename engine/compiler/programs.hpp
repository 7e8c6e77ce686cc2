#pragma once

#include <string>
#include <vector>

#include "compiler/accessors.hpp"
#include "plan/plan.hpp"

// Putting whole programs together, from the accessors that were declared and the code that uses them.
namespace texelnet::compiler {

struct ProgramSpec {
  plan::Shaders shaders;
  plan::Arguments arguments;
};

// What a pass does with the values that its kernel computes.
struct Storing {
  ir::Layout layout;
  ir::OpenGrid pitch;       // See Location::pitch_of().
  std::string finish = {};  // A function from ShaderAccessors::from_given() to apply first, if there is one.
  bool blends = false;      // Then `finish` is a sum, and only the first draw applies it.
  bool may_be_nan = true;
};

ProgramSpec storing_program(ShaderAccessors& accessors, const ir::KernelCode& code, const Storing& storing);

// A program whose fragment shader ends with `body`, which defines main().
ProgramSpec program_with(const ShaderAccessors& accessors, const std::string& body);

}  // namespace texelnet::compiler
