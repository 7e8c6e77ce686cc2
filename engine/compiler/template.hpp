#pragma once

#include <string>
#include <string_view>

#include "ir/glsl_text.hpp"

namespace texelnet::compiler {

// Fills in a shader template. We unroll loops ourselves, because drivers will not unroll large ones.
//
//   $name  $list[i]  $(i + 1)          are replaced
//   @for i in count ... @end           repeats its lines
//   @if test ... @else ... @end        picks lines
//
// Expressions have integers, names and C's operators. It throws if a name in one stands for anything but an integer.
std::string expand(std::string_view source, const ir::Bindings& bindings);

// The text with each `old` in it replaced.
std::string replaced(std::string glsl, std::string_view old, std::string_view replacement);

}  // namespace texelnet::compiler
