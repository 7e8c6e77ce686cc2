#pragma once

#include "layers/conv_step.hpp"

namespace texelnet::layers {

// What one variant of a convolution would ask of a device. All that it is given must outlive it.
class ConvolutionCost {
 public:
  ConvolutionCost(const Convolution& convolution, const ir::Variant& variant, const ConvolutionStep& step,
                  const ir::Situation& situation)
      : convolution_(convolution),
        variant_(variant),
        step_(step),
        situation_(situation),
        prices_(situation.device.prices) {}

  // About how many floats are alive in the inner loop. It was fitted to where Mesa's compilers start to spill.
  Index registers() const;

  // In the unit of the device's prices.
  double of_frame(Index images) const;

 private:
  bool has_aligned_pixels() const;
  bool has_constant_layers() const;
  bool burdens_next_layer() const;
  void add_input(Work& step) const;
  void add_weights(Work& step) const;
  Work of_step() const;

  const Convolution& convolution_;
  const ir::Variant& variant_;
  const ConvolutionStep& step_;
  const ir::Situation& situation_;
  const Prices& prices_;
};

// Whether its sums are too long for one uniform block, on a map that is large enough to repay the further draws.
bool gains_by_blending(const Convolution& convolution, const DeviceProfile& device);

}  // namespace texelnet::layers
