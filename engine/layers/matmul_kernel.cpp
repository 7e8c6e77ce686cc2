#include "layers/matmul_kernel.hpp"

#include <algorithm>

#include "layers/bounds_rules.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

struct MatrixProduct {
  Shape shape;  // Of the result: batch, rows and columns.
  Index inner;
  bool is_left_batched;
  bool is_right_batched;

  // More pixels share the left matrix's fetches, but leave fewer fragments and may reach past the last column.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const {
    const DeviceProfile& device = situation.device;
    const Prices& prices = device.prices;
    std::vector<ir::Variant> found;
    for (const int pixels : {1, 2, 4, 8}) {
      ir::Variant variant{.block = {1, pixels}};
      const Storage storage = situation.storage_of(variant);
      const int targets = situation.targets_of(variant);
      if (targets > device.limits.max_draw_buffers || targets * texel_bits(storage) > device.most_target_bits()) break;
      if (pixels > 4 && 4 * (2 * pixels + 4) > prices.registers) break;
      const double step = prices.step + 4 * pixels + (4 + pixels) * prices.fetch;
      const double fragment =
          prices.fragment + static_cast<double>(ceil_div(inner, 4)) * step + targets * prices.target;
      const Index fragments = shape[0] * ceil_div(shape[1], 4) * ceil_div(shape[2], pixels);
      variant.cost =
          static_cast<double>(std::max(fragments, prices.fewest_fragments)) * fragment + step * prices.compile;
      found.push_back(variant);
    }
    return found;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const {
    accessors.share_across_sizes();
    const Index whole_steps = inner / 4;
    ir::Bindings bindings{{"left_batch", is_left_batched ? "n" : "0"},  {"right_batch", is_right_batched ? "n" : "0"},
                          {"whole_steps", accessors.size(whole_steps)}, {"kinds_of_step", inner % 4 == 0 ? 1 : 2},
                          {"products", Integers{4, inner % 4}},         {"pixels", variant.block.pixels}};
    bindings.merge(ir::bindings_of("left", {accessors.addressing(0, ir::Form::slice, 4)}));
    bindings.merge(ir::bindings_of("right", {accessors.addressing(1, ir::Form::slice, variant.block.pixels)}));
    return {KernelCode::Computes::block, shaders::matmul, bindings, {static_cast<double>(whole_steps)}};
  }
};

}  // namespace

const Term* multiply_terms(ir::Terms& terms, const Term* left, const Term* right) {
  const Shape shape{std::max(left->shape[0], right->shape[0]), left->shape[1], right->shape[2]};
  const MatrixProduct product{shape, left->shape[2], left->shape[0] > 1, right->shape[0] > 1};
  require_support(product.inner <= 4 * max_loop_steps, "it sums more than ", 4 * max_loop_steps, " products");
  const ir::Kernel kernel{
      .write = [=](ir::Accessors& accessors, const ir::Variant& variant) { return product.write(accessors, variant); },
      .variants = [=](const ir::Situation& situation) { return product.variants(situation); },
      .flops = 2.0 * static_cast<double>(element_count(shape) * product.inner)};
  return terms.adding_up(product.inner, bounds::product(left->bounds, right->bounds),
                         terms.kernel(kernel, shape, {left, right}));
}

}  // namespace texelnet::layers
