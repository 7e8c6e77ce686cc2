#pragma once

#include <functional>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/layer.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

/// A layer of your own, with its own GLSL and one float output. See docs/networks.md.
///
/// The GLSL defines `vec4 compute(int x, int y, int slice, int image)`, which returns channels 4·slice to
/// 4·slice + 3 of one output pixel. For each input i it can call `vec4 fetch_input<i>(x, y, slice, image)`, which is
/// zero outside the tensor, and read `ivec4 input<i>_size` and `ivec4 output_size`: width, height, channels, batch.
class TEXELNET_API CustomLayer : public Layer {
 public:
  /// Gives the output's shape from those of the inputs.
  using ShapeFunction = std::function<Shape(const std::vector<Shape>&)>;

  /// Computes the output on the CPU from float32 inputs.
  using Reference = std::function<Tensor(const std::vector<Tensor>&)>;

  /// A layer called `op` that runs `fragment_glsl`. Its output has the shape of its first input.
  CustomLayer(const std::string& op, std::string fragment_glsl);

  /// Sets the shape function.
  CustomLayer& shape(ShapeFunction function);

  /// Declares `const float name` in the GLSL. Pass tables and weights as inputs, with operand().
  CustomLayer& constant(const std::string& name, float value);

  /// Adds GLSL to the vertex shader. It defines `void prepare()`, which runs once for each vertex of a draw and hands
  /// its results on in `flat out` variables. It has the same accessors and constants.
  CustomLayer& vertex_shader(std::string glsl);

  /// Sets the CPU reference, which Engine::verify() needs.
  CustomLayer& reference(Reference function);
};

}  // namespace texelnet
