#pragma once

#include <functional>
#include <vector>

#include "ir/texels.hpp"

namespace texelnet::plan {

// What fills a plan's constants. It is read once, while the plan is loaded, and packs each piece as it is uploaded. So
// the weights are never in the host's memory twice.
struct Contents {
  std::vector<std::function<ir::Texels(const Strip&)>> textures;  // Empty for one that is not constant.
  std::vector<std::function<ir::Texels()>> uniforms;              // For each pass. Empty if it has none.
};

}  // namespace texelnet::plan
