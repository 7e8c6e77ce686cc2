// The two convolution kernels: their weight tables, and the numbers for their shaders.

#include <algorithm>

#include "layers/conv_variants.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

using glsl::Variant;

// One row for each step of each tile. A row has a vec4 of outputs for each tap, input channel and slice, in that order.
glsl::Table dense_weights(const Convolution& convolution, const Variant& variant, float prescale) {
  const InputSpan span(convolution, variant);
  const auto fill = [=](Index row, float* values) {
    const Index taps = convolution.window.taps();
    const Index tile = row / variant.steps;
    const Index first_tap = row % variant.steps * variant.taps % taps;
    const Index first_input = (span.first_unit(tile) + row % variant.steps * variant.taps / taps) * span.unit_channels;
    const float* all = convolution.weights.floats().data();
    for (Index lane = 0; lane < std::min(span.tile_channels, convolution.outputs - tile * span.tile_channels); ++lane) {
      const Index output = tile * span.tile_channels + lane;
      const Index first = first_input - output / span.outputs_per_group * span.inputs_per_group;
      const float scale = convolution.affine.scale[output] * prescale;
      for (Index i = std::max<Index>(-first, 0); i < std::min(span.used_channels, span.inputs_per_group - first); ++i) {
        const float* weights = all + (output * span.inputs_per_group + first + i) * taps + first_tap;
        for (Index tap = 0; tap < variant.taps; ++tap) {
          values[(tap * span.used_channels + i) * span.tile_channels + lane] = weights[tap] * scale;
        }
      }
    }
  };
  return {ceil_div(convolution.outputs, span.tile_channels) * variant.steps,
          variant.taps * span.used_channels * variant.block.slices, variant.weight_storage, fill};
}

// One row for each step of each tile. A row has a vec4 for each tap and slice.
glsl::Table depthwise_weights(const Convolution& convolution, const Variant& variant, float prescale) {
  const Index channels = Index{4} * variant.block.slices;
  const auto fill = [=](Index row, float* values) {
    const Index first = row / variant.steps * channels;
    for (Index channel = first; channel < std::min(first + channels, convolution.outputs); ++channel) {
      const Index start = channel * convolution.window.taps() + row % variant.steps * variant.taps;
      for (Index tap = 0; tap < variant.taps; ++tap) {
        values[tap * channels + channel - first] =
            convolution.weights.floats()[start + tap] * convolution.affine.scale[channel] * prescale;
      }
    }
  };
  return {ceil_div(convolution.outputs, channels) * variant.steps, Index{variant.taps} * variant.block.slices,
          variant.weight_storage, fill};
}

// What the two kernels' templates share.
glsl::Bindings convolution_bindings(const Convolution& convolution, const Variant& variant, glsl::Shader& shader,
                                    float prescale) {
  const Columns columns(convolution.window.x, variant);
  glsl::Bindings bindings = convolution.window.bindings(shader);
  bindings.insert({{"slices", variant.block.slices},
                   {"pixels", variant.block.pixels},
                   {"depth", variant.depth},
                   {"taps", variant.taps},
                   {"packing", slices_per_texel(variant.weight_storage)},
                   {"columns", columns.offsets.size()},
                   {"offset", columns.offsets},
                   {"under_tap", columns.under_tap},
                   {"fetch", shader.fetch(0, variant.depth == 2 ? glsl::Form::pair : glsl::Form::slice)},
                   {"bias", shader.table(convolution.bias_table(variant.block.slices))},
                   {"unscale", shader.real(1 / prescale)},
                   {"steps", shader.size(variant.steps)},
                   {"blends", variant.chunks() > 1}});
  return bindings;
}

void write_dense(const Convolution& convolution, glsl::Shader& shader, const Variant& variant) {
  shader.share_across_sizes();
  const InputSpan span(convolution, variant);
  const bool uniform = variant.weights == glsl::WeightSource::uniform;
  const float prescale = convolution.prescale(variant.weight_storage);
  const glsl::Table weights = dense_weights(convolution, variant, prescale);
  glsl::Bindings bindings = convolution_bindings(convolution, variant, shader, prescale);
  const bool has_spare = convolution.inputs % span.used_channels != 0 || convolution.groups > 1;
  bindings.insert({{"weights", uniform ? shader.uniform_table(weights) : shader.table(weights)},
                   {"uniform", uniform},
                   {"used_channels", span.used_channels},
                   {"vectors", span.used_channels * variant.block.slices},
                   {"has_spare", has_spare},
                   {"inputs", shader.size(convolution.inputs)},
                   {"grouped", convolution.groups > 1},
                   {"outputs_per_group", shader.size(span.outputs_per_group)},
                   {"inputs_per_group", shader.size(span.inputs_per_group)}});
  shader.add(shaders::conv, bindings);
}

void write_depthwise(const Convolution& convolution, glsl::Shader& shader, const Variant& variant) {
  shader.share_across_sizes();
  const float prescale = convolution.prescale(variant.weight_storage);
  glsl::Bindings bindings = convolution_bindings(convolution, variant, shader, prescale);
  bindings.insert({{"weights", shader.table(depthwise_weights(convolution, variant, prescale))},
                   {"vectors", variant.block.slices},
                   {"has_spare", false}});
  shader.add(shaders::conv_depthwise, bindings);
}

template <class Write, class List>
glsl::Kernel kernel_of(Convolution convolution, Index images, Write write, List list) {
  const auto shared = std::make_shared<const Convolution>(std::move(convolution));
  return {[=](glsl::Shader& shader, const Variant& variant) { write(*shared, shader, variant); },
          [=](const glsl::Situation& situation) { return list(*shared, images, situation); }, shared->flops(images)};
}

}  // namespace

glsl::Kernel dense_kernel(Convolution convolution, const Term& source) {
  return kernel_of(std::move(convolution), source.shape[0], write_dense, dense_variants);
}

glsl::Kernel depthwise_kernel(Convolution convolution, const Term& source) {
  return kernel_of(std::move(convolution), source.shape[0], write_depthwise, depthwise_variants);
}

}  // namespace texelnet::layers
