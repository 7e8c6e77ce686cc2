#include "glsl/kernel.hpp"

#include "core/text.hpp"

namespace texelnet::glsl {

std::string Variant::block_name() const { return text(block.slices, "x", block.pixels); }

std::string Variant::weights_name() const {
  return weights == WeightSource::texture ? "texture" : weights == WeightSource::uniform ? "uniform" : "";
}

std::string Variant::name() const {
  std::string result = block_name();
  if (weights != WeightSource::none) result += " " + weights_name();
  if (taps > 1) result += text(", ", taps, " taps");
  return result;
}

}  // namespace texelnet::glsl
