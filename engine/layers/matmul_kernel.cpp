#include "layers/matmul_kernel.hpp"

#include <algorithm>

#include "layers/bounds_rules.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

struct MatrixProduct final : ir::Kernel {
  MatrixProduct(const Sizes& left, const Sizes& right)
      : inner(left[2]),
        is_left_batched(!surely_equal(left[0], 1)),
        is_right_batched(!surely_equal(right[0], 1)),
        shape{is_left_batched ? left[0] : right[0], left[1], right[2]} {}

  Size inner;
  bool is_left_batched;
  bool is_right_batched;
  Sizes shape;  // Of the result: batch, rows and columns.

  ir::KernelTraits traits() const override { return {.flops = 2 * element_count(shape) * inner, .has_variants = true}; }

  // More pixels share the left matrix's fetches, but leave fewer fragments and may reach past the last column.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const Prices& prices = situation.device.prices;
    const Shape usual = shape.usual();
    std::vector<ir::Variant> found;
    for (const int pixels : {1, 2, 4, 8}) {
      ir::Variant variant{.block = {1, pixels}};
      if (!situation.has_room_for(variant) || (pixels > 4 && 4 * (2 * pixels + 4) > prices.registers)) break;
      const auto steps = static_cast<double>(ceil_div(inner.usual(), 4));
      Work work = situation.work_of(variant, usual[0] * ceil_div(usual[1], 4) * ceil_div(usual[2], pixels));
      work.fetch(steps * (4 + pixels), situation.input.storage, prices);
      work.instructions += steps * (prices.step + 4 * pixels);
      variant.cost = work.time(prices) + work.instructions / std::max(steps, 1.0) * prices.compile;
      found.push_back(variant);
    }
    return found;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    const Size whole_steps = inner / 4;
    const Size left_over = inner % 4;
    ir::Bindings bindings{
        {"left_batch", is_left_batched ? "n" : "0"},  {"right_batch", is_right_batched ? "n" : "0"},
        {"whole_steps", accessors.size(whole_steps)}, {"kinds_of_step", surely_equal(left_over, 0) ? 1 : 2},
        {"products", Integers{4, left_over.most()}},  {"left_over", accessors.number(left_over)},
        {"is_rest_open", left_over.is_open()},        {"pixels", variant.block.pixels}};
    bindings.merge(ir::bindings_of("left", {accessors.addressing(0, ir::Form::slice, 4)}));
    bindings.merge(ir::bindings_of("right", {accessors.addressing(1, ir::Form::slice, variant.block.pixels)}));
    return {KernelCode::Computes::block, shaders::matmul, bindings, {whole_steps}};
  }
};

}  // namespace

const Term* multiply_terms(ir::Terms& terms, const Term* left, const Term* right) {
  const MatrixProduct product(left->shape, right->shape);
  require_support(product.inner <= 4 * max_loop_steps, "it sums more than ", 4 * max_loop_steps, " products");
  return terms.adding_up(product.inner, bounds::product(left->bounds, right->bounds),
                         terms.kernel(product, product.shape, {left, right}));
}

}  // namespace texelnet::layers
