#include "core/capabilities.hpp"

#include <algorithm>
#include <array>

namespace texelnet {

bool Capabilities::is_software() const {
  constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "Software Renderer", "Basic Render Driver"};
  return std::any_of(names.begin(), names.end(),
                     [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

int Capabilities::target_bits() const {
  if (is_software()) return max_draw_buffers * 128;
  return renderer.find("Mali") != std::string::npos ? 128 : 256;
}

Capabilities Capabilities::es30_minimum() const {
  Capabilities least;
  least.renderer = renderer;
  least.desktop = desktop;
  least.renders_half = renders_half;
  return least;
}

}  // namespace texelnet
