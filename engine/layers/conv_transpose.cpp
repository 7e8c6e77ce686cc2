#include <algorithm>

#include "layers/computed_filters.hpp"
#include "layers/convolution.hpp"
#include "layers/registry.hpp"
#include "layers/volumes.hpp"

namespace texelnet::layers {
namespace {

// Its window maps the other way: Slide::position() gives the output that a tap of an input adds to.
class ConvTransposeOperator : public FilterOperator {
 public:
  std::vector<Operand> infer(const Call& call) const override {
    const Shape& weights = call.shape(1);
    require(call.rank(1) == call.rank() && call.rank() > 2 && weights[0] == call.sizes()[1] && weights[0] > 0,
            "weights of shape ", weights, " do not suit an input of shape ", call.sizes());
    const Index groups = call.attributes.integer("group", 1);
    require(groups > 0 && weights[0] % groups == 0, "its ", weights[0], " inputs do not form ", groups, " groups");
    return output_of(call, window_of(call), weights[1] * groups);
  }

  const Term* with_computed_weights(const Lowering& lowering) const override {
    return convolve_with_computed_weights(lowering, window_of(lowering.call),
                                          lowering.call.attributes.integer("group", 1), true);
  }

  const Term* with_constant_weights(const Lowering& lowering) const override {
    const Convolution convolution = convolution_of(lowering.call, lowering.affine);
    const auto rule = [](const Slide& slide, Index factor, Index phase, Index tap) {
      const Index distance = phase - slide.position(0, tap);
      return distance % factor == 0 ? std::optional(distance / factor) : std::nullopt;
    };
    return convolve_in_phases(lowering.terms, lowering.input(0), convolution, convolution.window.y.stride,
                              convolution.window.x.stride, rule);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    return {convolution_of(call, std::nullopt).reference(call, outputs[0], scatter)};
  }

 private:
  static Window window_of(const Call& call) {
    const graph::Attributes& attributes = call.attributes;
    Window window = Window::unsized(attributes, call.sizes(), kernel_of(call));
    const AutoPad mode = Window::auto_pad(attributes);
    for (int from_end = 1; from_end <= call.rank() - 2; ++from_end) {
      Slide& slide = from_end == 1 ? window.x : window.y;
      const auto attribute = [&](const char* name, const Size& fallback) -> Size {
        const Integers values = attributes.integers(name);
        if (values.empty()) return fallback;
        require(std::ssize(values) >= call.rank() - 2, name, " needs a number for each spatial axis");
        const Index value = values[values.size() - from_end];
        require(value >= 0 && value < max_elements, name, " cannot be ", value);
        return value;
      };
      const Size whole = (slide.input - 1) * slide.stride + slide.reach() + attribute("output_padding", 0);
      const bool same = mode == AutoPad::same_upper || mode == AutoPad::same_lower;
      slide.output =
          attribute("output_shape", same ? slide.input * slide.stride : whole - slide.pad_before - slide.pad_after);
      require(slide.output > 0, "its padding leaves no output");
      if (same || attributes.has("output_shape")) pad_evenly(slide, max(whole - slide.output, 0), mode);
    }
    return window;
  }

  static Convolution convolution_of(const Call& call, const std::optional<graph::ChannelAffine>& affine) {
    const Index groups = call.attributes.integer("group", 1);
    const Index inputs = call.shape(1)[0] / groups;
    const Index outputs = call.shape(1)[1];
    const Window window = window_of(call);
    const std::vector<float> by_input = call.floats(1);
    std::vector<float> by_output(by_input.size());
    for (Index filter = 0; filter < groups * inputs * outputs; ++filter) {
      const Index input = filter / outputs;
      const Index to = (input / inputs * outputs + filter % outputs) * inputs + input % inputs;
      std::copy_n(&by_input[filter * window.taps()], window.taps(), &by_output[to * window.taps()]);
    }
    return {window,
            inputs * groups,
            outputs * groups,
            groups,
            Tensor(call.shape(1), std::move(by_output)),
            Convolution::affine_of(outputs * groups, constant_bias(call), affine)};
  }

  static void scatter(const Window& window, const float* plane, const float* filter, double* sums) {
    const Slide& y = window.y;
    const Slide& x = window.x;
    const Index height = y.output.fixed();
    const Index width = x.output.fixed();
    const Index input_width = x.input.fixed();
    for (Index tap = 0; tap < window.taps(); ++tap) {
      for (Index pixel = 0, pixels = y.input.fixed() * input_width; pixel < pixels; ++pixel) {
        const Index row = y.position(pixel / input_width, tap / x.kernel);
        const Index column = x.position(pixel % input_width, tap % x.kernel);
        if (row < 0 || row >= height || column < 0 || column >= width) continue;
        sums[row * width + column] += double{filter[tap]} * plane[pixel];
      }
    }
  }
};

}  // namespace

void add_conv_transpose(Registry& registry) {
  registry["ConvTranspose"] = with_volumes(std::make_shared<ConvTransposeOperator>(), convolve_volume_transposed);
}

}  // namespace texelnet::layers
