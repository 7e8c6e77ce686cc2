#include "layers/window.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "layers/size_arithmetic.hpp"

namespace texelnet::layers {
namespace {

// A list of `count` numbers, for which one number may stand.
Integers per_axis(const char* name, Integers values, std::size_t count, Index least) {
  if (values.size() <= 1) values = Integers(count, values.empty() ? least : values[0]);
  require(values.size() == count, name, " needs ", count, " numbers, not ", values.size());
  for (Index value : values) {
    require(value >= least && value <= 1 << 20, name, " must be from ", least, " to ", 1 << 20, ", not ", value);
  }
  return values;
}

void size_output(Slide& slide, AutoPad mode, bool rounds_up) {
  if (mode == AutoPad::same_upper || mode == AutoPad::same_lower) {
    slide.output = ceil_div(slide.input, slide.stride);
    pad_evenly(slide, max((slide.output - 1) * slide.stride + slide.reach() - slide.input, 0), mode);
    return;
  }
  const Size padded = slide.input + slide.pad_before + slide.pad_after;
  slide.output = (padded - slide.reach() + (rounds_up ? slide.stride - 1 : 0)) / slide.stride + 1;
  // A last window that would start past the input is left out.
  if (rounds_up)
    slide.output -= of_sizes::is_less(slide.input - 1, (slide.output - 1) * slide.stride - slide.pad_before);
  require(slide.output > 0, "its window of ", slide.reach(), " is larger than its padded input of ", padded);
}

}  // namespace

Index Slide::first_output_from(Index bound, Index tap) const {
  return std::clamp<Index>(floor_div(bound - position(0, tap) + stride - 1, stride), 0, output.fixed());
}

Index Slide::overhang() const {
  const Size exact = (output - 1) * stride + reach() - pad_before - input;
  return exact.is_open() ? pad_after.most() : exact.fixed();
}

void pad_evenly(Slide& slide, const Size& total, AutoPad mode) {
  slide.pad_before = mode == AutoPad::same_upper ? total / 2 : total - total / 2;
  slide.pad_after = total - slide.pad_before;
}

AutoPad Window::auto_pad(const graph::Attributes& attributes) {
  return static_cast<AutoPad>(attributes.choice("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"}));
}

Window Window::unsized(const graph::Attributes& attributes, const Sizes& input, const Integers& kernel) {
  require(input.size() >= 3, "its input needs a batch, channels and a width, but has shape ", input);
  require_support(input.size() <= 4, "its window has too many axes for an input of shape ", input);
  const std::size_t axes = input.size() - 2;
  const Integers sizes = per_axis("kernel_shape", kernel, axes, 1);
  const Integers strides = per_axis("strides", attributes.integers("strides"), axes, 1);
  const Integers dilations = per_axis("dilations", attributes.integers("dilations"), axes, 1);
  const bool explicit_pads = auto_pad(attributes) == AutoPad::none;
  const Integers pads = per_axis("pads", explicit_pads ? attributes.integers("pads") : Integers{}, 2 * axes, 0);
  const auto slide = [&](std::size_t i) {
    return Slide{input[2 + i], 0, sizes[i], strides[i], dilations[i], pads[i], pads[axes + i]};
  };
  return {axes == 2 ? slide(0) : Slide{}, slide(axes - 1)};
}

Window Window::sliding(const graph::Attributes& attributes, const Sizes& input, const Integers& kernel) {
  Window window = unsized(attributes, input, kernel);
  for (Slide* slide : {&window.y, &window.x}) size_output(*slide, auto_pad(attributes), attributes.flag("ceil_mode"));
  return window;
}

Sizes Window::output_shape(const Sizes& input, const Size& channels) const {
  if (input.size() == 4) return {input[0], channels, y.output, x.output};
  if (input.size() == 3) return {input[0], channels, x.output};
  return {input[0], channels};
}

ir::Bindings Window::bindings(ir::Accessors& accessors) const {
  return {{"kernel_y", y.kernel},
          {"kernel_x", x.kernel},
          {"stride_y", y.stride},
          {"stride_x", x.stride},
          {"dilation_y", y.dilation},
          {"dilation_x", x.dilation},
          {"pad_y", accessors.number(y.pad_before)},
          {"pad_x", accessors.number(x.pad_before)},
          {"height", accessors.size(y.input)},
          {"width", accessors.size(x.input)}};
}

}  // namespace texelnet::layers
