#pragma once

#include "compiler/lower.hpp"

namespace texelnet::runtime {

// Throws if the GPU could not compute right results from these values of an input.
void check_values(const compiler::Lowered& lowered, std::size_t input, const Tensor& values);

// Whether integers within these bounds are sure to pass that.
bool are_safe(const compiler::Lowered& lowered, std::size_t input, const Range& bounds);

}  // namespace texelnet::runtime
