#pragma once

#include <string>
#include <string_view>

namespace texelnet::compiler {

// Our own GLSL without the functions that main() never reaches, which a driver would otherwise parse and check.
// It takes text as the templates give it: with no comments, and with a function's name on the line of its first brace.
std::string without_unused_functions(std::string_view glsl);

}  // namespace texelnet::compiler
