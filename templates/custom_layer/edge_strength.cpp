#include "edge_strength.hpp"

#include <cmath>

namespace tn = texelnet;

namespace {

constexpr const char* shader = R"glsl(
vec4 compute(int x, int y, int slice, int image) {
  vec4 here = fetch_input0(x, y, slice, image);
  vec4 across = fetch_input0(x + 1, y, slice, image) - here;
  vec4 down = fetch_input0(x, y + 1, slice, image) - here;
  return gain * sqrt(across * across + down * down);
}
)glsl";

tn::Shape output_shape(const std::vector<tn::Shape>& inputs) {
  const tn::Shape& in = inputs[0];
  if (in.size() != 4) throw tn::Error(tn::ErrorCode::invalid_argument, "expected a picture, not " + tn::to_string(in));
  return {in[0], in[1], in[2] - 1, in[3] - 1};
}

tn::Tensor on_cpu(const tn::Tensor& input, float gain) {
  const tn::Shape& in = input.shape();
  const std::span<const float> pixels = input.floats();
  std::vector<float> output;
  for (std::int64_t plane = 0; plane < in[0] * in[1]; ++plane) {
    for (std::int64_t y = 0; y + 1 < in[2]; ++y) {
      for (std::int64_t x = 0; x + 1 < in[3]; ++x) {
        const std::int64_t i = (plane * in[2] + y) * in[3] + x;
        output.push_back(gain * std::hypot(pixels[i + 1] - pixels[i], pixels[i + in[3]] - pixels[i]));
      }
    }
  }
  return {output_shape({in}), std::move(output)};
}

}  // namespace

tn::Layer edge_strength(float gain) {
  return tn::CustomLayer("EdgeStrength", shader)
      .constant("gain", gain)
      .shape(output_shape)
      .reference([gain](const std::vector<tn::Tensor>& inputs) { return on_cpu(inputs[0], gain); });
}
