#include "layers/conv_weights.hpp"

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "core/half.hpp"
#include "ir/narrow_form.hpp"
#include "layers/conv_step.hpp"

namespace texelnet::layers {
namespace {

float largest_weight(const Convolution& convolution) {
  const Index row_size = convolution.inputs_per_group() * convolution.window.taps();
  const WeightReader weights(convolution);
  // In the order of their memory, which is several times as fast.
  const bool outputs_last = convolution.has_outputs_last;
  float largest = 0;
  for (Index outer = 0; outer < (outputs_last ? row_size : convolution.outputs); ++outer) {
    for (Index inner = 0; inner < (outputs_last ? convolution.outputs : row_size); ++inner) {
      const Index output = outputs_last ? inner : outer;
      largest =
          std::max(largest, std::abs(weights(output, outputs_last ? outer : inner) * convolution.affine.scale[output]));
    }
  }
  return largest;
}

// Weights that are only stored in fp16 go near the top of its range, so that the small ones keep their digits.
// Weights that are multiplied in fp16 go near 1, so that the products stay in range too.
float scale_for(const Convolution& convolution, const ir::Variant& variant) {
  const bool multiplies_halves = variant.arithmetic == Precision::fp16;
  if (!multiplies_halves && !holds_halves(variant.weight_storage)) return 1;
  const float largest = largest_weight(convolution);
  const int exponent = multiplies_halves ? 0 : 13;
  return std::isnormal(largest) ? std::ldexp(1.0F, std::min(exponent - std::ilogb(largest), 60)) : 1;
}

// Each output's weights are multiplied by its factor.
// A row holds a draw's steps. A step has a vec4 of outputs for each round, input channel and slice, in that order.
ir::Table weight_table(const Convolution& convolution, const ir::Variant& variant, const std::vector<float>& factors) {
  const ConvolutionStep step(convolution, variant);
  const Index step_vec4s = round_up(step.weight_vectors(), variant.weights_at_once());
  const auto fill = [=, weights = WeightReader(convolution), taps = convolution.window.taps()](
                        Index sheet, Index position, float* values) {
    const InputSpan& span = step.span;
    const Index tile = sheet / variant.partial_sums();
    const Index first_fetch = span.first_fetch(tile) + sheet % variant.partial_sums() * variant.steps_per_draw;
    const Index first_output = tile * span.tile_channels;

    // Where the draw's first fetch starts among each output's inputs. A depthwise output has only one.
    Integers first_inputs(std::min(span.tile_channels, convolution.outputs - first_output));
    for (Index lane = 0; lane < std::ssize(first_inputs) && !convolution.is_depthwise(); ++lane) {
      const Index group = (first_output + lane) / span.outputs_per_group;
      first_inputs[lane] = first_fetch * span.fetch_channels - group * span.inputs_per_group;
    }

    // The outputs turn fastest, since a matrix may have them side by side.
    for (Index i = 0; i < variant.steps_per_draw * span.used_channels; ++i) {
      float* first_round =
          values + i / span.used_channels * step_vec4s * 4 + i % span.used_channels * span.tile_channels;
      for (Index lane = 0; lane < std::ssize(first_inputs); ++lane) {
        const Index input = first_inputs[lane] + i;
        if (input < 0 || input >= span.inputs_per_group) continue;
        const float factor = factors[first_output + lane];
        const auto at = [&](Index tap) {
          return weights(first_output + lane, input * taps + position * variant.taps + tap);
        };
        for (Index round = 0; round < step.rounds; ++round) {
          const float weight =
              variant.winograd ? ConvolutionStep::winograd_weight(round, at(0), at(1), at(2)) : at(round);
          first_round[round * step.vectors * 4 + lane] = weight * factor;
        }
      }
    }
  };
  return {step.span.tiles * variant.partial_sums(),
          step.positions,
          variant.steps_per_draw * step_vec4s,
          variant.weight_storage,
          fill,
          {{convolution.weights}}};
}

ir::Table bias_table(const Convolution& convolution, const ir::Variant& variant, const std::vector<float>& scales) {
  const std::vector<float>& bias = convolution.affine.shift;
  const auto fill = [bias, scales](Index /*sheet*/, Index row, float* values) {
    std::copy_n((row == 0 ? bias : scales).begin(), bias.size(), values);
  };
  const auto summary = summarise(std::ssize(bias), [&](Index i) { return bias[i]; });
  const bool is_plain_halves = scales.size() == 1 && ir::narrowing::binary_unit(summary) == 1;
  return {1, scales.size() > 1 ? 2 : 1, round_up(ceil_div(convolution.outputs, 4), variant.block.slices),
          is_plain_halves ? Storage::half : Storage::single, fill};
}

}  // namespace

std::optional<NarrowWeights> narrow_weights(const Convolution& convolution) {
  const auto alike = [&](const ir::NarrowForm& form) {
    return NarrowWeights{form.storage, std::vector<float>(convolution.outputs, form.unit)};
  };
  if (size_of(convolution.weights.type()) == 1) return alike({Storage::half});

  const Index row_size = convolution.inputs_per_group() * convolution.window.taps();
  const WeightReader weights(convolution);
  const auto row = [&](Index output) { return [&weights, output](Index i) { return weights(output, i); }; };
  if (!ir::narrow_form(row_size, row(0))) return std::nullopt;  // That is soon seen of most.
  if (const auto form = ir::narrow_form(convolution.weights)) return alike(*form);

  // A scale for each output takes the room of two weights.
  if (row_size <= 2) return std::nullopt;
  NarrowWeights narrow{Storage::half, {}};
  for (Index output = 0; output < convolution.outputs; ++output) {
    const std::optional<float> unit = ir::unit_for_halves(row_size, row(output));
    if (!unit) return std::nullopt;
    narrow.units.push_back(*unit);
  }
  return narrow;
}

bool can_use_narrow_weights(const Convolution& convolution, const ir::Variant& variant) {
  return convolution.narrow && !variant.winograd && variant.arithmetic == Precision::fp32;
}

ConvolutionTables::ConvolutionTables(const Convolution& convolution, const ir::Variant& variant) {
  const Storage storage = holds_halves(variant.weight_storage) ? Storage::half : variant.weight_storage;
  const bool is_narrow =
      convolution.narrow && can_use_narrow_weights(convolution, variant) && convolution.narrow->storage == storage;
  // Narrow weights would not stay exact with a batch norm multiplied into them, so that is applied to the sums.
  const float shared = is_narrow ? 1 : scale_for(convolution, variant);
  std::vector<float> factors;
  for (Index output = 0; output < convolution.outputs; ++output) {
    const float scale = convolution.affine.scale[output];
    factors.push_back(is_narrow ? 1 / convolution.narrow->units[output] : scale * shared);
    scales.push_back(is_narrow ? scale * convolution.narrow->units[output] : 1 / shared);
  }
  if (std::count(scales.begin(), scales.end(), scales[0]) == convolution.outputs) scales.resize(1);
  weights = weight_table(convolution, variant, factors);
  bias = bias_table(convolution, variant, scales);
}

}  // namespace texelnet::layers
