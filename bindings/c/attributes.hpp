#pragma once

#include <string_view>

#include "texelnet/layer.hpp"

namespace texelnet::c {

// `json` is an object of numbers, strings and lists of numbers.
void set_attributes(Layer& layer, std::string_view json);

}  // namespace texelnet::c
