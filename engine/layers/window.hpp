#pragma once

#include "graph/attributes.hpp"
#include "ir/kernel.hpp"

namespace texelnet::layers {

// How a window slides along one axis.
struct Slide {
  Size input = 1;
  Size output = 1;
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Size pad_before = 0;
  Size pad_after = 0;

  Index reach() const { return (kernel - 1) * dilation + 1; }

  // The input position under a tap of an output's window.
  Index position(Index at, Index tap) const { return at * stride + tap * dilation - pad_before.fixed(); }

  // The first output at which a tap is at or past the input position `bound`.
  Index first_output_from(Index bound, Index tap) const;

  // How far the last window reaches past the input, at most.
  Index overhang() const;
  bool stays_inside() const { return surely_at_most(pad_before, 0) && overhang() <= 0; }
};

enum class AutoPad { none, same_upper, same_lower, valid };

// The sliding of a convolution or a pool. In one dimension, `y` does nothing.
struct Window {
  Slide y;
  Slide x;

  // Reads ONNX's attributes, for an input of shape {batch, channels, [height,] width}.
  static Window sliding(const graph::Attributes& attributes, const Sizes& input, const Integers& kernel);

  // Like sliding(), but leaves the outputs' sizes and automatic padding to the caller.
  static Window unsized(const graph::Attributes& attributes, const Sizes& input, const Integers& kernel);

  static AutoPad auto_pad(const graph::Attributes& attributes);

  Index taps() const { return y.kernel * x.kernel; }

  // For estimates: see Size::usual().
  Index usual_rows() const { return y.output.usual(); }
  Index usual_columns() const { return x.output.usual(); }

  Sizes output_shape(const Sizes& input, const Size& channels) const;

  // Its numbers, for a shader template.
  ir::Bindings bindings(ir::Accessors& accessors) const;
};

// Splits `total` padding between the two ends of an axis.
void pad_evenly(Slide& slide, const Size& total, AutoPad mode);

}  // namespace texelnet::layers
