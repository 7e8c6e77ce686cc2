#pragma once

#include "layer.hpp"

namespace texelnet::xnnpack {

// How a window slides along one axis.
struct Slide {
  std::uint32_t input = 1;
  std::uint32_t output = 1;
  std::uint32_t kernel = 1;
  std::uint32_t stride = 1;
  std::uint32_t dilation = 1;
  std::uint32_t before = 0;
  std::uint32_t after = 0;

  std::uint32_t reach() const { return (kernel - 1) * dilation + 1; }

  // What ONNX calls the output_padding of a transposed convolution.
  std::uint32_t adjustment() const { return output + before + after - ((input - 1) * stride + reach()); }
};

// The window of a convolution or a pool. In one dimension, `y` does nothing.
struct Window {
  explicit Window(const Layer& layer) {
    const std::size_t axes = layer.rank() - 2;
    need(axes <= 2, "its window must have one axis or two");
    for (std::size_t i = 0; i < axes; ++i) {
      Slide& slide = i + 1 == axes ? x : y;
      slide.input = layer.shape()[2 + i];
      slide.output = layer.output_shape()[2 + i];
      slide.kernel = layer.has_input(1) ? layer.shape(1)[2 + i] : layer.integer("kernel_shape", 1, i);
      slide.stride = layer.integer("strides", 1, i);
      slide.dilation = layer.integer("dilations", 1, i);
      slide.before = layer.integer("pads", 0, i);
      slide.after = layer.integer("pads", 0, axes + i);
    }
  }

  Slide y;
  Slide x;
};

}  // namespace texelnet::xnnpack
