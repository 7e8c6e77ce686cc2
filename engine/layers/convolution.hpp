#pragma once

#include "core/elements.hpp"
#include "layers/lowering.hpp"
#include "layers/window.hpp"

namespace texelnet::layers {

// How a convolution's weights fit 16 bits with no loss.
struct NarrowWeights {
  Storage storage;           // Halves or bfloats.
  std::vector<float> units;  // For each output: what its weights are counted in.
};

// What Conv, ConvTranspose, Gemm and MatMul all come down to.
struct Convolution {
  Window window;
  Index inputs;  // Channels.
  Index outputs;
  Index groups;
  Tensor weights;               // {outputs, inputs / groups, window.y.kernel, window.x.kernel}, in any shape and type.
  graph::ChannelAffine affine;  // Applied to each sum. Its shift holds the bias.
  std::vector<Index> parts = {};  // The channels of each operand, if the input is several that lie side by side.
  bool has_outputs_last = false;  // The weights' first axis is their last instead, as in a MatMul.
  Tensor zero_points = {};        // Of quantised weights: one for all, or one for each output.
  std::optional<NarrowWeights> narrow = {};  // Its kernel finds this out.

  // Set if its weights follow from another convolution's, and are not in `weights`. See WeightReader.
  std::function<float(Index output, Index position)> derived_weight = {};

  // `bias` may be empty. `then` is applied after it.
  static graph::ChannelAffine affine_of(Index outputs, std::vector<float> bias,
                                        const std::optional<graph::ChannelAffine>& then);

  // Replaces the weights by real ones in the usual order.
  void set_plain_weights(std::vector<float> values);

  // The same with the size of each weight and bias in its place.
  Convolution without_signs() const;

  Index inputs_per_group() const { return inputs / groups; }
  Index outputs_per_group() const { return outputs / groups; }
  bool is_depthwise() const { return groups > 1 && groups == inputs; }
  std::vector<Index> part_channels() const { return parts.empty() ? std::vector{inputs} : parts; }
  Size flops(const Size& images) const;

  // The result on the CPU. `add` adds one filter's response to one input plane to the sums of one output plane.
  Tensor reference(const Call& call, const Operand& output,
                   void (*add)(const Window&, const float* plane, const float* filter, double* sums)) const;
};

// Reads a convolution's weights where they lie, so that a large model is never held twice.
class WeightReader {
 public:
  explicit WeightReader(const Convolution& convolution);

  // `position` counts through the inputs and the taps of one output.
  float operator()(Index output, Index position) const {
    if (derived_) return derived_(output, position);
    return values_[output * output_step_ + position * position_step_] - zero_points_[output];
  }

 private:
  std::function<float(Index, Index)> derived_;
  FloatReader values_;
  Index output_step_;
  Index position_step_;
  std::vector<float> zero_points_;
};

// What Conv and ConvTranspose share: an input, weights, and an optional bias.
class FilterOperator : public GpuOperator {
 public:
  Signature signature() const override {
    return {.min_inputs = 2, .max_inputs = 3, .shorthands = "strides dilations pads group", .is_heavy = true};
  }
  void check(const graph::Attributes& attributes) const override { Window::auto_pad(attributes); }
  bool absorbs_affine(const Call& call) const override { return call.value(1) && (!call.has(2) || call.value(2)); }
  std::vector<const Term*> lower(const Lowering& lowering) const override;
  double steps(const Call& call, const Sizes& output) const override;

 protected:
  // The result with constant weights. It has the bias, if that is constant too.
  virtual const Term* with_constant_weights(const Lowering& lowering) const = 0;

  // The result with weights that the network computes, and no bias.
  virtual const Term* with_computed_weights(const Lowering& lowering) const = 0;

  static Integers kernel_of(const Call& call) {
    const Shape weights = call.shape(1);
    return {weights.begin() + 2, weights.end()};
  }

  // Empty unless the bias is constant.
  static std::vector<float> constant_bias(const Call& call);

  // The one output, after checking the bias against its channels.
  static std::vector<Operand> output_of(const Call& call, const Window& window, Index channels);
};

// The convolution of `source`.
const Term* convolve(ir::Terms& terms, const Term* source, Convolution convolution);

// Its kernel. A depthwise one must have one output for each input.
std::shared_ptr<const ir::Kernel> convolution_kernel(Convolution convolution, const Size& images);

// A Conv whose constant weights are bytes, less these zero points: one for all, or one for each output.
std::shared_ptr<const graph::Operator> convolution_with_zero_points(Tensor zero_points);

// Says which input a tap reads, relative to output / factor, given output % factor. Nothing if it reads none.
using PhaseRule = std::function<std::optional<Index>(const Slide& slide, Index factor, Index phase, Index tap)>;

// A convolution whose output is `factor_y` by `factor_x` times as fine as `source`. Each phase of the output is a small
// convolution of `source`, which skips the taps that would read a zero, and adds up those that would read one pixel.
const Term* convolve_in_phases(ir::Terms& terms, const Term* source, const Convolution& convolution, Index factor_y,
                               Index factor_x, const PhaseRule& rule);

}  // namespace texelnet::layers
