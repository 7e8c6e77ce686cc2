#pragma once

#include <string_view>

namespace texelnet {

// The kinds of renderer that are planned for differently.
enum class Family {
  llvmpipe,
  swiftshader,
  mali_early,    // Midgard, and the first of Bifrost: the G31, G51 and G71.
  mali_bifrost,  // The G52, G72 and G76.
  mali_valhall,  // The G57, and all that came after it.
  adreno,
  videocore,
  powervr,
  apple,    // Any that may be in an iPhone. Safari calls them all "Apple GPU".
  apple_m,  // Those that say that they are of the M series.
  desktop,  // AMD's, Intel's and NVIDIA's.
  other,
};

// `renderer` is GL's name for the device. Other software rasterisers count as llvmpipe.
Family family_of(std::string_view renderer);

// Firefox gives the name of a stand-in for a whole group of GPUs.
bool is_stand_in(std::string_view renderer);

// Such as 630. It is 0 if the name has none.
int adreno_model(std::string_view renderer);

constexpr bool is_software(Family family) { return family == Family::llvmpipe || family == Family::swiftshader; }

// Whether it draws a tile of the screen at a time in memory on the chip, as phone GPUs do.
constexpr bool is_tiler(Family family) {
  return !is_software(family) && family != Family::desktop && family != Family::other;
}

}  // namespace texelnet
