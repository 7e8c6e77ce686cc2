#pragma once

#include "core/json_writer.hpp"
#include "execution/course.hpp"

namespace texelnet::execution {

// The JSON that docs/options.md describes, for the way that a frame has taken.
Json report(const Course& course);

}  // namespace texelnet::execution
