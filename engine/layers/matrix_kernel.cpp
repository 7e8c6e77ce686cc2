// The variants and numbers for shaders/matrix_product.glsl.

#include "layers/matrix_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "layers/bounds_rules.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

// One column's sums are split into shares until they give a GPU this many threads, or are down to this many inputs.
constexpr Index threads_of_product = 1024;
constexpr Index fewest_inputs_in_share = 32;
constexpr Index most_shares = 16;

struct TableProduct final : ir::Kernel {
  std::shared_ptr<const MatrixTables> tables;
  Size count;                  // Of columns.
  bool adds_integers = false;  // Its sums may pass what floats hold exactly, and every digit counts.
  bool normalizes = false;
  Index steps_in_share = 0;

  const WeightMatrix& form() const { return tables->first(); }
  Index shares() const { return ceil_div(tables->steps(), steps_in_share); }
  Index slice_of_squares() const { return ceil_div(tables->outputs(), 4); }
  Index channels() const { return normalizes ? 4 * slice_of_squares() + 1 : tables->outputs(); }

  // Integers are added up in floats for as long as that is sure to be exact.
  Index steps_in_group() const {
    return ceil_div(adds_integers ? max_exact_integer / (Index{256} * 256) : form().group_size,
                    tables->inputs_in_step());
  }

  // With one pixel it costs less to scale a group's sum than each of its weights.
  bool scales_sums(const ir::Block& block) const { return block.pixels == 1 && form().scales; }

  ir::KernelTraits traits() const override {
    return {.flops = 2 * tables->outputs() * form().inputs * count,
            .has_variants = true,
            .has_weights = !form().gives_integers()};
  }

  // More pixels share the unpacking, and more slices share the input's fetches.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const Prices& prices = situation.device.prices;
    const int inputs = tables->inputs_in_step();
    std::vector<ir::Variant> found;
    for (const ir::Block block :
         {ir::Block{1, 1}, {2, 1}, {4, 1}, {8, 1}, {1, 2}, {2, 2}, {1, 4}, {1, 8}, {2, 4}, {2, 8}}) {
      ir::Variant variant = tables->variant_for(block, situation);
      variant.by_bytes = prices.converts_bytes && scales_sums(block) && inputs == 8;
      const Index tiles = ceil_div(channels(), Index{4} * block.slices);
      const Index fragments = shares() * tiles * ceil_div(count.usual(), block.pixels);
      const int sums = block.vec4s() * ((adds_integers ? 2 : 1) + (prices.starts_products_early ? 4 : 0));
      const int registers = 4 * (sums + block.pixels * inputs / 4 + 4 * block.slices);
      const bool starves = block.slices > 1 && fragments < threads_of_product && !situation.device.is_software();
      if (!situation.has_room_for(variant) || (block.pixels > 1 && count.most() == 1)) continue;
      if (block.vec4s() > 1 && (registers > prices.registers || starves)) continue;

      const auto turns = static_cast<double>(steps_in_share);
      const int unpacking = form().is_real() ? 0 : form().scales && !scales_sums(block) ? 4 : 2;
      Work work = situation.work_of(variant, fragments);
      work.fetch(turns * block.slices * (form().is_real() ? 4 : 1), variant.weight_storage, prices);
      work.fetch(turns * (block.pixels + (normalizes ? 1 : 0)) * inputs / 4, situation.input.storage, prices);
      work.instructions += turns * (prices.step + inputs * block.slices * (block.pixels + unpacking));
      variant.sweeps = tiles;
      variant.cost = work.time(prices) + work.instructions / turns * prices.compile;
      found.push_back(variant);
    }
    return found;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    const int bits = 32 / tables->inputs_in_step();
    Integers masks;
    std::vector<std::string> units;
    for (int i = 0; i < 4; ++i) {
      masks.push_back(((Index{1} << bits) - 1) << (i * bits % 16));
      units.push_back(ir::literal(std::ldexp(1.0F, -(i * bits % 16))));
    }
    ir::Bindings bindings = tables->bindings(accessors, variant);
    bindings.insert({{"slices", variant.block.slices},
                     {"pixels", variant.block.pixels},
                     {"mask", masks},
                     {"unit", units},
                     {"steps", accessors.size(tables->steps())},
                     {"steps_in_share", accessors.size(steps_in_share)},
                     {"steps_in_group", accessors.size(steps_in_group())},
                     {"adds_integers", adds_integers},
                     {"zero_group", adds_integers ? "0" : "group"},
                     {"scales_sums", scales_sums(variant.block)},
                     {"by_bytes", variant.by_bytes},
                     {"normalizes", normalizes},
                     {"gains", normalizes ? accessors.fetch(1, ir::Form::slice) : ""},
                     {"slice_of_squares", accessors.size(slice_of_squares())}});
    bindings.merge(ir::bindings_of("input", {accessors.addressing(0, ir::Form::slice, variant.block.pixels)}));
    return {KernelCode::Computes::block,
            shaders::matrix_product,
            bindings,
            {{ceil_div(steps_in_share, steps_in_group())}, {tables->steps(), shares()}}};
  }
};

struct SumOfShares final : ir::Kernel {
  SumOfShares(TableProduct of, float added) : product(std::move(of)), epsilon(added) {}

  TableProduct product;
  float epsilon;

  ir::KernelTraits traits() const override {
    return {.rereads = false, .fetches = product.shares(), .may_be_pending = true, .is_inlined = true};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& /*variant*/) const override {
    return {KernelCode::Computes::slice,
            shaders::sum_of_shares,
            {{"fetch", accessors.fetch(0, ir::Form::slice)},
             {"shares", product.shares()},
             {"normalizes", product.normalizes},
             {"slice_of_squares", product.slice_of_squares()},
             {"per_input", ir::literal(1 / static_cast<float>(product.form().inputs))},
             {"epsilon", ir::literal(epsilon)}}};
  }
};

Index steps_in_share_of_one_column(const MatrixTables& tables) {
  const Index fewest = fewest_inputs_in_share / tables.inputs_in_step();
  const Index wanted = std::min(ceil_div(threads_of_product, ceil_div(tables.outputs(), 4)), most_shares);
  const Index steps =
      std::max(tables.steps() / wanted / fewest, ceil_div(tables.steps(), most_shares * fewest)) * fewest;
  return wanted == 1 ? tables.steps() : std::min(steps, tables.steps());
}

// With channels of zeros added, so that no step needs a mask.
const Term* padded_to_steps(ir::Terms& terms, const Term* columns, const MatrixTables& tables) {
  const Sizes shape{1, tables.steps() * tables.inputs_in_step(), columns->shape[2]};
  if (surely_equal(shape, columns->shape)) return columns;
  ir::IndexMap padding = ir::IndexMap::identity(3);
  padding.edge = ir::Edge::constant;
  const Term* padded = terms.remap(columns, shape, padding);
  return tables.first().gives_integers() ? terms.with_rule(PrecisionRule::small_integer, padded) : padded;
}

}  // namespace

const Term* multiply_columns(ir::Terms& terms, const Term* columns, const std::shared_ptr<const MatrixTables>& tables,
                             const InputNorm& norm, bool counts_every_digit) {
  const WeightMatrix& form = tables->first();
  require_support(form.inputs <= 4 * max_loop_steps, "it sums more than ", 4 * max_loop_steps, " products");
  const ir::Bounds sums = form.gives_integers()
                              ? bounds::product(columns->bounds, ir::Bounds::whole(-255, 255)).summed(form.inputs)
                              : ir::Bounds();
  TableProduct product;
  product.tables = tables;
  product.count = columns->shape[2];
  product.adds_integers = form.gives_integers() && counts_every_digit && sums.largest_size() > max_exact_integer;
  product.normalizes = norm.gains != nullptr;
  const bool may_split = surely_equal(product.count, 1) && !form.gives_integers();
  product.steps_in_share = may_split ? steps_in_share_of_one_column(*tables) : tables->steps();

  std::vector operands{padded_to_steps(terms, columns, *tables)};
  if (product.normalizes) operands.push_back(norm.gains);
  const Term* shares = terms.kernel(product, {product.shares(), product.channels(), product.count}, operands);
  if (product.shares() == 1 && !product.normalizes) return terms.with_bounds(sums, shares);
  return terms.kernel(SumOfShares(product, norm.epsilon), {1, tables->outputs(), 1},
                      {terms.with_rule(PrecisionRule::wide_sums, shares)});
}

}  // namespace texelnet::layers
