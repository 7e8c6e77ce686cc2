#pragma once

#include <string>

#include "core/shape.hpp"

namespace texelnet::tflite {

// Such as "CONV_2D" for 3. A number that we do not know is spelled out.
std::string built_in_operator_name(Index number);

// The last version of a built-in operator whose meaning we know.
Index newest_version_of(const std::string& name);

}  // namespace texelnet::tflite
