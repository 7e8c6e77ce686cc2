#pragma once

// Internal: cameras store pixels as the sensor saw them, and note in EXIF how to turn them.

#include <string_view>

#include "picture/picture.hpp"

namespace texelnet::picture {

/// The orientation, 1 to 8, in an EXIF block. Like a viewer, this gives 1 (upright) if it is absent or damaged.
int exif_orientation(std::string_view exif);

Picture turn_upright(Picture stored, int orientation);

}  // namespace texelnet::picture
