#pragma once

#include <functional>
#include <vector>

#include "ir/texels.hpp"

namespace texelnet::plan {

struct TextureContents {
  std::function<ir::Texels(const Strip&)> pack = {};  // Empty for a texture that is not constant.
  ir::Origin origin = {};
};

struct UniformContents {
  std::function<ir::Texels()> pack = {};  // Empty for a pass that has none.
  ir::Origin origin = {};
};

// What fills a plan's constants. It is read once, while the plan is loaded, and packs each piece as it is uploaded. So
// the weights are never in the host's memory twice.
struct Contents {
  std::vector<TextureContents> textures;
  std::vector<UniformContents> uniforms;  // For each pass.
};

}  // namespace texelnet::plan
