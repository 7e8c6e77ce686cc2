// The variants, tables and numbers for shaders/packed_product.glsl.

#include "layers/packed_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "ir/narrow_form.hpp"
#include "layers/bounds_rules.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

Storage code_storage(const QuantisedMatrix& matrix) {
  return matrix.bits == 8 ? Storage::packed_bytes : Storage::packed_nibbles;
}

// A step takes one texel of codes for each slice.
int inputs_in_step(const QuantisedMatrix& matrix) { return vec4s_per_texel(code_storage(matrix)); }

struct PackedProduct final : ir::Kernel {
  PackedProduct(CodeReader codes, Size pixels, bool is_exact)
      : weights(std::move(codes)), count(pixels), adds_integers(is_exact) {
    if (weights.matrix.scales) narrow_scales = ir::narrow_form(weights.matrix.scales);
  }

  CodeReader weights;
  Size count;  // Of pixels.
  std::optional<ir::NarrowForm> narrow_scales;
  bool adds_integers;  // Its sums may pass what floats hold exactly, and every digit counts.

  ir::KernelTraits traits() const override {
    const QuantisedMatrix& matrix = weights.matrix;
    return {.flops = 2 * matrix.outputs * matrix.inputs * count,
            .has_variants = true,
            .has_weights = static_cast<bool>(matrix.scales)};
  }

  Index steps() const { return ceil_div(weights.matrix.inputs, inputs_in_step(weights.matrix)); }

  // Integers are added up in floats for as long as that is sure to be exact.
  Index group_size() const {
    return adds_integers ? max_exact_integer / (Index{256} * 256) : weights.matrix.group_size;
  }

  // More pixels share the unpacking, and more slices share the input's fetches.
  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    const QuantisedMatrix& matrix = weights.matrix;
    const Prices& prices = situation.device.prices;
    const int inputs = inputs_in_step(matrix);
    const int unpacking = matrix.scales ? 4 : 3;  // Operations for each vec4 of weights.
    const Storage exact_scales = narrow_scales ? narrow_scales->storage : Storage::single;
    std::vector<ir::Variant> found;
    for (const ir::Block block : {ir::Block{1, 1}, {1, 2}, {1, 4}, {1, 8}, {2, 4}, {2, 8}}) {
      ir::Variant variant{
          .block = block,
          .weights = ir::WeightSource::texture,
          .weight_storage = code_storage(matrix),
          .scale_storage = situation.weight_precision == Precision::fp16 ? Storage::half : exact_scales};
      if (!situation.has_room_for(variant)) continue;
      const int registers =
          4 * (block.vec4s() * (adds_integers ? 2 : 1) + block.pixels * inputs / 4 + 4 * block.slices);
      if (block.pixels > 1 && registers > prices.registers) continue;
      const auto turns = static_cast<double>(steps());
      const Index tiles = ceil_div(matrix.outputs, Index{4} * block.slices);
      Work work = situation.work_of(variant, tiles * ceil_div(count.usual(), block.pixels));
      work.fetch(turns * block.slices, variant.weight_storage, prices);
      work.fetch(turns * block.pixels * inputs / 4, situation.input.storage, prices);
      work.instructions += turns * (prices.step + inputs * block.slices * (block.pixels + unpacking));
      variant.sweeps = tiles;
      variant.cost = work.time(prices) + work.instructions / turns * prices.compile;
      found.push_back(variant);
    }
    return found;
  }

  // A sheet for each slice of outputs, with one row.
  ir::Table table(Index columns, Storage storage, float (CodeReader::*number)(Index, Index) const,
                  float factor = 1) const {
    const auto fill = [=, reader = weights](Index sheet, Index /*row*/, float* values) {
      const Index lanes = std::min<Index>(4, reader.matrix.outputs - 4 * sheet);
      for (Index column = 0; column < columns; ++column) {
        for (Index i = 0; i < lanes; ++i) values[4 * column + i] = (reader.*number)(4 * sheet + i, column) * factor;
      }
    };
    return {ceil_div(weights.matrix.outputs, 4), 1, columns, storage, fill};
  }

  // What makes the scales exact as halves. Failing that, a power of two that puts the largest near the top of fp16's
  // range, so that the small ones keep their digits.
  float scale_factor() const {
    if (narrow_scales && narrow_scales->storage == Storage::half) return 1 / narrow_scales->unit;
    const FloatReader scales(weights.matrix.scales);
    float largest = 0;
    for (Index i = 0; i < std::ssize(weights.matrix.scales); ++i) largest = std::max(largest, std::abs(scales[i]));
    return std::isnormal(largest) ? std::ldexp(1.0F, std::min(13 - std::ilogb(largest), 60)) : 1;
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    accessors.share_across_sizes();
    const QuantisedMatrix& matrix = weights.matrix;
    const int inputs = inputs_in_step(matrix);
    const bool shares_zero = matrix.zero_points.size() == 1;
    const float factor = matrix.scales && holds_halves(variant.scale_storage) ? scale_factor() : 1;
    std::vector<std::string> masks;
    std::vector<std::string> units;
    for (int bit = 0; bit < 32; bit += 32 / inputs) {
      masks.push_back(text(((Index{1} << 32 / inputs) - 1) << bit, "u"));
      units.push_back(ir::literal(std::ldexp(1.0F, -bit)));
    }
    ir::Bindings bindings{{"slices", variant.block.slices},
                          {"pixels", variant.block.pixels},
                          {"fetches", inputs / 4},
                          {"mask", masks},
                          {"unit", units},
                          {"steps", accessors.size(steps())},
                          {"steps_in_group", accessors.size(ceil_div(group_size(), inputs))},
                          {"adds_integers", adds_integers},
                          {"zero_group", adds_integers ? "0" : "group"},
                          {"shares_zero", shares_zero},
                          {"shared_zero", accessors.real(weights.zero_point(0, 0))},
                          {"has_scales", static_cast<bool>(matrix.scales)},
                          {"unscale", accessors.real(1 / factor)}};
    const auto bind = [&](const char* name, ir::Table numbers) {
      bindings.merge(ir::bindings_of(name, {accessors.table(std::move(numbers))}));
    };
    bindings.merge(ir::bindings_of("input", {accessors.addressing(0, ir::Form::slice, variant.block.pixels)}));
    bind("codes", table(matrix.inputs, variant.weight_storage, &CodeReader::code));
    const Storage zero_storage = is_floating(matrix.zero_points.type()) ? Storage::single : Storage::bytes;
    if (!shares_zero) bind("zeros", table(matrix.groups(), zero_storage, &CodeReader::zero_point));
    if (matrix.scales) bind("scales", table(matrix.groups(), variant.scale_storage, &CodeReader::scale, factor));
    return {KernelCode::Computes::block,
            shaders::packed_product,
            bindings,
            {{ceil_div(matrix.inputs, group_size())}, {steps()}}};
  }
};

}  // namespace

const Term* padded_to_steps(ir::Terms& terms, const Term* pixels, const QuantisedMatrix& matrix) {
  const Sizes shape{1, round_up(matrix.inputs, inputs_in_step(matrix)), pixels->shape[2]};
  if (surely_equal(shape, pixels->shape)) return pixels;
  ir::IndexMap padding = ir::IndexMap::identity(3);
  padding.edge = ir::Edge::constant;
  return terms.remap(pixels, shape, padding);
}

const Term* multiply_packed(ir::Terms& terms, const Term* pixels, const CodeReader& weights, bool counts_every_digit) {
  const QuantisedMatrix& matrix = weights.matrix;
  require_support(matrix.inputs <= 4 * max_loop_steps, "it sums more than ", 4 * max_loop_steps, " products");
  const ir::Bounds sums = matrix.scales
                              ? ir::Bounds()
                              : bounds::product(pixels->bounds, ir::Bounds::whole(-255, 255)).summed(matrix.inputs);
  const PackedProduct product(weights, pixels->shape[2], counts_every_digit && sums.largest_size() > max_exact_integer);
  return terms.with_bounds(sums, terms.kernel(product, {1, matrix.outputs, product.count}, {pixels}));
}

}  // namespace texelnet::layers
