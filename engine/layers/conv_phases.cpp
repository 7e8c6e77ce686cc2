#include <algorithm>
#include <numeric>

#include "core/elements.hpp"
#include "layers/convolution.hpp"

namespace texelnet::layers {
namespace {

// One axis of a convolution in phases. Output o is phase (o + shift) % factor of coarse position (o + shift) / factor.
struct Phases {
  struct Tap {
    Index phase;
    Index fine;    // The tap of the given kernel.
    Index coarse;  // The tap of the phase's kernel that takes its weight.
  };

  Index shift = 0;
  Slide slide;
  std::vector<Tap> taps;
};

Phases phases_with_shift(const Slide& fine, const Size& input, Index factor, Index shift, const PhaseRule& rule) {
  Phases result{shift, {input, ceil_div(fine.output + shift, factor)}, {}};
  for (Index phase = 0; phase < factor; ++phase) {
    for (Index tap = 0; tap < fine.kernel; ++tap) {
      if (const auto offset = rule(fine, factor, phase - shift, tap)) result.taps.push_back({phase, tap, *offset});
    }
  }
  Index least = result.taps[0].coarse;
  for (const Phases::Tap& tap : result.taps) least = std::min(least, tap.coarse);
  Index spacing = 0;
  for (const Phases::Tap& tap : result.taps) spacing = std::gcd(spacing, tap.coarse - least);
  result.slide.pad_before = -least;
  result.slide.dilation = std::max<Index>(spacing, 1);
  for (Phases::Tap& tap : result.taps) {
    tap.coarse = (tap.coarse - least) / result.slide.dilation;
    result.slide.kernel = std::max(result.slide.kernel, tap.coarse + 1);
  }
  result.slide.pad_after = result.slide.output - 1 + result.slide.reach() + least - input;
  return result;
}

// With the right shift all phases read the same inputs, and the kernel is smallest.
Phases phases_of(const Slide& fine, const Size& input, Index factor, const PhaseRule& rule) {
  // Trying them all takes too long for a long stride, as an inverse STFT has. Undoing the padding is nearly always
  // best.
  constexpr Index longest_searched = 64;
  require_support(factor <= max_folded_elements / fine.kernel, "a stride of ", factor, " is too large for a window of ",
                  fine.kernel);
  if (factor > longest_searched)
    return phases_with_shift(fine, input, factor, floor_mod(fine.pad_before.fixed(), factor), rule);
  Phases best = phases_with_shift(fine, input, factor, 0, rule);
  for (Index shift = 1; shift < factor; ++shift) {
    Phases other = phases_with_shift(fine, input, factor, shift, rule);
    if (other.slide.kernel < best.slide.kernel) best = std::move(other);
  }
  return best;
}

}  // namespace

const Term* convolve_in_phases(ir::Terms& terms, const Term* source, const Convolution& convolution, Index factor_y,
                               Index factor_x, const PhaseRule& rule) {
  const ir::OpenGrid grid = source->grid();
  const Phases y = phases_of(convolution.window.y, grid.height, factor_y, rule);
  const Phases x = phases_of(convolution.window.x, grid.width, factor_x, rule);
  const Index phases = factor_y * factor_x;

  // Each phase gets whole slices, so that reading the result takes one fetch. But a group's channels must be together,
  // and many phases of a single channel would waste too much.
  const bool grouped = convolution.groups > 1 || (convolution.outputs < 3 && phases > 16);
  const Index channel_step = grouped ? phases : 1;
  const Index phase_step = grouped ? 1 : round_up(convolution.outputs, 4);
  Convolution coarse = convolution;
  coarse.window = {y.slide, x.slide};
  coarse.outputs = (phases - 1) * phase_step + (convolution.outputs - 1) * channel_step + 1;

  const Index inputs = convolution.inputs_per_group();
  const Shape weight_shape{coarse.outputs, inputs, y.slide.kernel, x.slide.kernel};
  std::vector<float> weights(folded_count(weight_shape));
  coarse.affine = {std::vector<float>(coarse.outputs), std::vector<float>(coarse.outputs)};
  const WeightReader fine(convolution);
  for (Index output = 0; output < convolution.outputs; ++output) {
    for (Index phase = 0; phase < phases; ++phase) {
      coarse.affine.scale[output * channel_step + phase * phase_step] = convolution.affine.scale[output];
      coarse.affine.shift[output * channel_step + phase * phase_step] = convolution.affine.shift[output];
    }
    for (const Phases::Tap& row : y.taps) {
      for (const Phases::Tap& column : x.taps) {
        const Index channel = output * channel_step + (row.phase * factor_x + column.phase) * phase_step;
        const Index from = row.fine * convolution.window.x.kernel + column.fine;
        const Index to = row.coarse * x.slide.kernel + column.coarse;
        for (Index i = 0; i < inputs; ++i) {
          weights[(channel * inputs + i) * coarse.window.taps() + to] +=
              fine(output, i * convolution.window.taps() + from);
        }
      }
    }
  }
  coarse.set_plain_weights(std::move(weights));

  const Size images = grid.images;
  const Term* by_phase =
      convolve(terms, terms.reshape(source, {images, grid.channels, grid.height, grid.width}), coarse);
  const ir::IndexMap interleaving{{{0, 0},
                                   {1, 1, channel_step},
                                   {2, 1, factor_x * phase_step, 1, factor_y},
                                   {3, 1, phase_step, 1, factor_x},
                                   {2, 2, 1, factor_y},
                                   {3, 3, 1, factor_x}},
                                  Sizes(4)};
  const Sizes shifted{images, convolution.outputs, y.slide.output * factor_y, x.slide.output * factor_x};
  const Term* result =
      terms.crop(terms.remap(by_phase, shifted, interleaving), {0, 0, y.shift, x.shift},
                 {images, convolution.outputs, convolution.window.y.output, convolution.window.x.output});
  return terms.reshape(result, convolution.window.output_shape(source->shape, convolution.outputs));
}

}  // namespace texelnet::layers
