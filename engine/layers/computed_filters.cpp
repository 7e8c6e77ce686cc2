#include "layers/computed_filters.hpp"

#include <algorithm>

#include "layers/bounds_rules.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// Its operands are pictures of one group each, and weights of shape {groups, outputs, taps, inputs}. A depthwise one
// keeps its channels together instead, as one group with one input.
struct ComputedFilter final : ir::Kernel {
  Window window;
  Index groups = 1;
  Index inputs = 1;  // Of one group.
  bool is_depthwise = false;
  bool is_transposed = false;
  Sizes shape;  // Of the result.

  ir::KernelTraits traits() const override {
    return {.flops = 2 * element_count(shape) * inputs * window.taps(), .has_variants = true};
  }

  // More pixels share each fetch of a weight, but leave fewer fragments.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const DeviceProfile& device = situation.device;
    const Prices& prices = device.prices;
    const int products = is_depthwise ? 1 : 4;
    const ir::Grid grid = ir::Grid::of(shape.usual());
    const Index lines = grid.images * grid.slices() * grid.height;
    std::vector<ir::Variant> found;
    for (const int pixels : {1, 2, 4}) {
      ir::Variant variant{.block = {1, pixels}};
      const int targets = situation.targets_of(variant);
      const int bits = targets * texel_bits(situation.storage_of(variant));
      if (targets > device.limits.max_draw_buffers || bits > device.most_target_bits()) break;
      const double step = prices.step + products * pixels + (products + pixels) * prices.fetch;
      const auto steps = static_cast<double>(window.taps() * ceil_div(inputs, 4));
      const Index fragments = std::max(lines * ceil_div(grid.width, pixels), prices.fewest_fragments);
      variant.cost = static_cast<double>(fragments) * (prices.fragment + steps * step + targets * prices.target);
      found.push_back(variant);
    }
    return found;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    const Index whole_steps = inputs / 4;
    ir::Bindings bindings = window.bindings(accessors);
    bindings.merge(ir::bindings_of("input", {accessors.addressing(0, ir::Form::slice, 1)}));
    bindings.merge(ir::bindings_of("weight", {accessors.addressing(1, ir::Form::slice, 4)}));
    bindings.set({"groups", groups});
    bindings.set({"is_depthwise", is_depthwise});
    bindings.set({"is_transposed", is_transposed});
    bindings.set({"pixels", variant.block.pixels});
    bindings.set({"whole_steps", accessors.size(whole_steps)});
    bindings.set({"products", Integers{whole_steps > 0 ? 4 : 0, inputs % 4}});
    std::vector<ir::Turns> turns{{window.taps()}};
    if (whole_steps > 0) turns.emplace_back(window.taps() * whole_steps);
    return {KernelCode::Computes::block, shaders::computed_filter, bindings, turns};
  }
};

}  // namespace

const Term* convolve_with_computed_weights(const Lowering& lowering, const Window& window, Index groups,
                                           bool is_transposed) {
  ir::Terms& terms = lowering.terms;
  const Size images = lowering.call.sizes()[0];
  const Index inputs = lowering.call.sizes()[1].fixed() / groups;
  const Index outputs = lowering.output_shape()[1].fixed() / groups;
  const Index taps = window.taps();
  require_support(taps * (inputs / 4 + 1) <= max_loop_steps, "its computed weights are too many for one output");

  const bool is_depthwise = inputs == 1 && groups > 1;
  const Term* source = lowering.input(0);
  const Term* weights = lowering.input(1);
  Sizes shape{images * groups, outputs, window.y.output, window.x.output};
  if (is_depthwise) {
    shape[0] = images;
    shape[1] = groups * outputs;
    weights = terms.reshape(weights, {1, shape[1], taps, 1});
    if (outputs > 1) {
      ir::IndexMap repeating = ir::IndexMap::identity(lowering.call.rank());
      repeating.digits[1].divisor = outputs;
      Sizes repeated = source->shape;
      repeated[1] = shape[1];
      source = terms.remap(source, repeated, repeating);
    }
  } else {
    source = terms.reshape(source, {images * groups, inputs, window.y.input, window.x.input});
    weights = is_transposed ? terms.transpose(terms.reshape(weights, {groups, inputs, outputs, taps}), {0, 2, 3, 1})
                            : terms.transpose(terms.reshape(weights, {groups, outputs, inputs, taps}), {0, 1, 3, 2});
  }

  ComputedFilter filter;
  filter.window = window;
  filter.groups = is_depthwise ? 1 : groups;
  filter.inputs = inputs;
  filter.is_depthwise = is_depthwise;
  filter.is_transposed = is_transposed;
  filter.shape = shape;
  const Term* sums = terms.adding_up(inputs * taps, bounds::product(source->bounds, weights->bounds),
                                     terms.kernel(filter, shape, {source, weights}));
  return terms.reshape(sums, lowering.output_shape());
}

}  // namespace texelnet::layers
