#pragma once

#include <span>
#include <string>

#include "models/class_names.hpp"

namespace texelnet::models {

// A line for each of the five likeliest classes, with its percentage.
std::string top_five(std::span<const float> probabilities, const ClassNames& names);

}  // namespace texelnet::models
