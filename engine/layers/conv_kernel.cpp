// The numbers for shaders/conv.glsl.

#include "layers/conv_cost.hpp"
#include "layers/conv_passes.hpp"
#include "layers/conv_variants.hpp"
#include "layers/conv_weights.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

using ir::Variant;

ir::Bindings window_bindings(const Convolution& convolution, const Variant& variant, const ConvolutionStep& step,
                             ir::Accessors& accessors) {
  const Window& window = convolution.window;
  ir::Bindings bindings = window.bindings(accessors);
  // A compiler unrolls a loop of constant length. With no branch between the rows, it would then spill registers.
  const bool may_unroll = !window.y.stays_inside() && variant.taps == window.x.kernel;
  bindings.insert({{"moves", step.positions > 1},
                   {"positions", may_unroll ? text(step.positions) : accessors.size(step.positions)},
                   {"positions_in_row", window.x.kernel / variant.taps},
                   {"position_width", variant.taps * window.x.dilation},
                   {"pads_rows", !window.y.stays_inside()},
                   {"columns", step.offsets.size()},
                   {"offset", step.offsets},
                   {"is_masked", step.is_masked}});
  return bindings;
}

ir::Bindings round_bindings(const Convolution& convolution, const Variant& variant, const ConvolutionStep& step) {
  const bool in_halves = variant.arithmetic == Precision::fp16;
  return {{"Real", in_halves ? "mediump vec4" : "vec4"},
          {"in_halves", in_halves},
          {"total", in_halves ? "subtotal" : "sum"},
          {"steps_in_turn", variant.steps_in_turn},
          {"depthwise", convolution.is_depthwise()},
          {"winograd", variant.winograd},
          {"operation", std::vector<std::string>{"-", "+", "-", "-"}},
          {"rounds", step.rounds},
          {"lanes", step.lanes},
          {"sums", step.sums},
          {"vectors", step.vectors},
          {"fenced", variant.fenced},
          {"first_round", step.first_round},
          {"used_channels", step.span.used_channels},
          {"first", step.first},
          {"second", step.second},
          {"sum", step.sum}};
}

// Each part of the input has an inner loop of its own.
ir::Bindings input_bindings(const Convolution& convolution, const Variant& variant, const ConvolutionStep& step,
                            ir::Accessors& accessors) {
  const InputSpan& span = step.span;
  const bool grouped = convolution.groups > 1 && !convolution.is_depthwise();
  const ir::Form form = variant.slices_per_fetch == 2 ? ir::Form::pair : ir::Form::slice;
  std::vector<ir::Addressing> parts;
  std::vector<std::string> steps;
  std::vector<std::string> inputs;
  std::vector<Index> has_spare;
  for (const Index channels : convolution.part_channels()) {
    parts.push_back(accessors.addressing(static_cast<int>(parts.size()), form, step.x_multiple));
    const Index part_steps = channels == convolution.inputs ? span.fetches : ceil_div(channels, span.fetch_channels);
    steps.push_back(variant.partial_sums() > 1 ? "tn_end_step - tn_first_step" : accessors.size(part_steps));
    inputs.push_back(accessors.size(channels));
    has_spare.push_back((grouped && span.may_pass_the_end) || channels % span.used_channels != 0 ? 1 : 0);
  }
  ir::Bindings bindings = ir::bindings_of("input", parts);
  bindings.insert({{"parts", parts.size()},
                   {"loops", variant.steps > 1},
                   {"steps", steps},
                   {"inputs", inputs},
                   {"has_spare", has_spare},
                   {"slices_per_fetch", variant.slices_per_fetch},
                   {"grouped", grouped},
                   {"tile_channels", span.tile_channels},
                   {"fetch_bits", variant.slices_per_fetch == 2 ? 3 : 2},
                   {"outputs_per_group", accessors.size(span.outputs_per_group)},
                   {"inputs_per_group", accessors.size(span.inputs_per_group)}});
  return bindings;
}

ir::Bindings table_bindings(const Convolution& convolution, const Variant& variant, const ConvolutionStep& step,
                            ir::Accessors& accessors) {
  const ConvolutionTables tables(convolution, variant);
  const bool uniform = variant.weights == ir::WeightSource::uniform;
  ir::Bindings bindings =
      ir::bindings_of("weight", {uniform ? accessors.uniform_table(tables.weights) : accessors.table(tables.weights)});
  bindings.merge(ir::bindings_of("bias", {accessors.table(tables.bias)}));
  const char* sheet_in_block = variant.tiles_per_draw > 1 ? "tile - tn_first_tile" : "0";
  bindings.insert({{"sheet", uniform ? sheet_in_block : "tile"},
                   {"paired_weights", variant.weights_at_once() == 2},
                   {"step_texels", step.weight_loads(variant)},
                   {"scales_each", tables.scales.size() > 1},
                   {"scale", accessors.real(tables.scales[0])}});
  return bindings;
}

std::vector<ir::Turns> turns_of_loops(const Convolution& convolution, const Variant& variant,
                                      const ConvolutionStep& step) {
  std::vector<ir::Turns> turns;
  if (step.positions > 1) turns.emplace_back(step.positions);
  if (variant.steps == 1) return turns;
  for (const Index channels : convolution.part_channels()) {
    const Index steps = channels == convolution.inputs ? variant.steps : ceil_div(channels, step.span.fetch_channels);
    turns.emplace_back(step.positions * steps, variant.steps_in_turn * variant.partial_sums());
  }
  return turns;
}

class ConvolutionKernel final : public ir::Kernel {
 public:
  ConvolutionKernel(Convolution convolution, const Size& images)
      : convolution_(std::move(convolution)), images_(images) {
    if (!convolution_.derived_weight) convolution_.narrow = narrow_weights(convolution_);
  }

  ir::KernelTraits traits() const override {
    const bool is_whole = convolution_.parts.size() <= 1;
    const bool is_dense = convolution_.groups == 1;
    const Index taps = convolution_.window.taps();
    const Index fetches = ceil_div(convolution_.inputs_per_group(), 4) * taps;
    return {.flops = convolution_.flops(images_),
            .has_variants = true,
            .has_weights = true,
            .fetches = fetches,
            .weights = convolution_.is_depthwise() ? fetches : 4 * fetches,
            .may_be_pending = is_whole && (convolution_.is_depthwise() ? taps <= 9 : is_dense && taps == 1),
            .mixes_channels = is_whole && is_dense && taps == 1};
  }

  std::vector<Variant> variants(const ir::Situation& situation) const override {
    std::vector<Variant> all = convolution_variants(convolution_, images_.usual(), situation);
    for (Variant& variant : variants_in_passes(convolution_, images_, situation)) all.push_back(std::move(variant));
    return all;
  }

  Variant pending_variant(const DeviceProfile& device, Precision of_weights) const override {
    return pending_convolution_variant(convolution_, device, of_weights);
  }

  bool gains_by_blending(const DeviceProfile& device) const override {
    return layers::gains_by_blending(convolution_, device);
  }

  std::shared_ptr<const Kernel> without_signs() const override {
    return convolution_kernel(convolution_.without_signs(), images_);
  }

  KernelCode write(ir::Accessors& accessors, const Variant& variant) const override {
    accessors.share_across_sizes();
    const ConvolutionStep step(convolution_, variant);
    ir::Bindings bindings{
        {"slices", variant.block.slices}, {"pixels", variant.block.pixels}, {"blends", variant.partial_sums() > 1}};
    bindings.merge(window_bindings(convolution_, variant, step, accessors));
    bindings.merge(round_bindings(convolution_, variant, step));
    bindings.merge(input_bindings(convolution_, variant, step, accessors));
    bindings.merge(table_bindings(convolution_, variant, step, accessors));
    return {KernelCode::Computes::block, shaders::conv, bindings, turns_of_loops(convolution_, variant, step)};
  }

 private:
  Convolution convolution_;
  Size images_;
};

}  // namespace

std::shared_ptr<const ir::Kernel> convolution_kernel(Convolution convolution, const Size& images) {
  return std::make_shared<ConvolutionKernel>(std::move(convolution), images);
}

}  // namespace texelnet::layers
