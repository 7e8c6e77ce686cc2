#include <algorithm>

#include "layers/computed_filters.hpp"
#include "layers/convolution.hpp"
#include "layers/registry.hpp"
#include "layers/volumes.hpp"

namespace texelnet::layers {
namespace {

// Whether `term` repeats each pixel of a picture, as a nearest upsampling by whole factors does.
bool repeats_pixels(const Term& term) {
  if (term.kind != Term::Kind::remap || term.shape.size() != 4 || term.map.digits.size() != 4) return false;
  const Sizes& source = term.operands[0]->shape;
  if (!surely_equal(term.map.offsets, Sizes(4)) || term.map.lookup_axis >= 0 || surely_equal(source, term.shape))
    return false;
  for (int axis = 0; axis < 4; ++axis) {
    const ir::Digit& digit = term.map.digits[axis];
    const bool straight = digit.from == axis && digit.to == axis && digit.step == 1 && !digit.has_modulus();
    if (!straight || digit.divisor > (axis < 2 ? 1 : 8) ||
        !surely_equal(term.shape[axis], source[axis] * digit.divisor))
      return false;
  }
  return true;
}

class ConvOperator : public FilterOperator {
 public:
  explicit ConvOperator(Tensor zero_points = {}) : zero_points_(std::move(zero_points)) {}

  std::vector<Operand> infer(const Call& call) const override {
    const Shape& weights = call.shape(1);
    require(call.rank(1) == call.rank() && call.rank() > 2, "weights of shape ", weights,
            " do not suit an input of shape ", call.sizes());
    const Window window = window_of(call);
    const Index groups = groups_of(call);
    require(groups > 0 && weights[0] % groups == 0, "its ", weights[0], " outputs do not form ", groups, " groups");
    require(weights[1] > 0 && call.sizes()[1].fixed() % groups == 0 && call.sizes()[1] / groups == weights[1],
            "its input has ", call.sizes()[1], " channels, which does not suit weights of shape ", weights,
            groups > 1 ? text(" in ", groups, " groups") : "");
    return output_of(call, window, weights[0]);
  }

  std::optional<graph::OutputAxes> as_weighted_sum(const Call& call) const override {
    if (zero_points_ || groups_of(call) != 1 || !absorbs_affine(call)) return std::nullopt;
    return graph::OutputAxes{0, 1};
  }

  const Term* with_computed_weights(const Lowering& lowering) const override {
    return convolve_with_computed_weights(lowering, window_of(lowering.call), groups_of(lowering.call), false);
  }

  const Term* with_constant_weights(const Lowering& lowering) const override {
    const Convolution convolution = convolution_of(lowering.call, lowering.affine);
    const Term* source = lowering.input(0);
    const auto is_plain = [](const Slide& slide) { return slide.stride == 1 && slide.dilation == 1; };
    const Window& window = convolution.window;
    if (repeats_pixels(*source) && convolution.groups == 1 && is_plain(window.y) && is_plain(window.x)) {
      const auto rule = [](const Slide& slide, Index factor, Index phase, Index tap) {
        return std::optional(floor_div(slide.position(phase, tap), factor));
      };
      const std::vector<ir::Digit>& digits = source->map.digits;
      return convolve_in_phases(lowering.terms, source->operands[0], convolution, digits[2].divisor, digits[3].divisor,
                                rule);
    }
    return convolve(lowering.terms, source, convolution);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    return {convolution_of(call, std::nullopt).reference(call, outputs[0], accumulate)};
  }

 private:
  static Window window_of(const Call& call) { return Window::sliding(call.attributes, call.sizes(), kernel_of(call)); }

  // A group count of any_size, which ONNX does not have, means one group for each channel.
  static Index groups_of(const Call& call) {
    const Index groups = call.attributes.integer("group", 1);
    return groups == any_size ? call.sizes()[1].fixed() : groups;
  }

  Convolution convolution_of(const Call& call, const std::optional<graph::ChannelAffine>& affine) const {
    const Index outputs = call.shape(1)[0];
    Convolution convolution{window_of(call), call.sizes()[1].fixed(),
                            outputs,         groups_of(call),
                            call.value(1),   Convolution::affine_of(outputs, constant_bias(call), affine)};
    convolution.zero_points = zero_points_;
    return convolution;
  }

  static void accumulate(const Window& window, const float* plane, const float* filter, double* sums) {
    const Slide& y = window.y;
    const Slide& x = window.x;
    const Index input_width = x.input.fixed();
    const Index width = x.output.fixed();
    for (Index tap = 0; tap < window.taps(); ++tap) {
      const Index tap_y = tap / x.kernel;
      const Index tap_x = tap % x.kernel;
      const Index first = x.first_output_from(0, tap_x);
      const Index end = x.first_output_from(input_width, tap_x);
      const Index end_row = y.first_output_from(y.input.fixed(), tap_y);
      const double weight = filter[tap];
      for (Index row = y.first_output_from(0, tap_y); row < end_row; ++row) {
        const float* line = plane + y.position(row, tap_y) * input_width;
        const Index shift = x.position(0, tap_x);
        for (Index at = first; at < end; ++at) sums[row * width + at] += weight * line[at * x.stride + shift];
      }
    }
  }

  Tensor zero_points_;
};

}  // namespace

std::shared_ptr<const graph::Operator> convolution_with_zero_points(Tensor zero_points) {
  return std::make_shared<ConvOperator>(std::move(zero_points));
}

void add_convolutions(Registry& registry) {
  registry["Conv"] = with_volumes(std::make_shared<ConvOperator>(), convolve_volume);
}

}  // namespace texelnet::layers
