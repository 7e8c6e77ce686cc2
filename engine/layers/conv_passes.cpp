#include "layers/conv_passes.hpp"

#include <algorithm>
#include <array>

#include "layers/conv_variants.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

using ir::Situation;
using ir::Variant;

// Winograd's F(4,3) gives a band of four rows from six products, where a window of three rows takes twelve. The
// products are those of two polynomials at 0, at these points and their negatives, and at infinity. These round less
// than the usual 1 and 2 do: see Vincent and others, "On improving the numerical stability of Winograd convolutions".
constexpr Index rows_in_band = 4;
constexpr Index winograd_points = 6;
constexpr float near_point = 0.625F;
constexpr float far_point = 1.5F;

// The input's transform is stored this much smaller, which keeps it within the input's range.
constexpr float winograd_scale = 0.25F;

// With fewer channels, the transforms cost more than they save. It takes twice as many to beat a result in fp16 pairs.
constexpr Index fewest_winograd_channels = 24;

// What the rows of a window are multiplied by, for each point.
std::array<float, 3> factors_of_rows(Index point) {
  if (point == 0) return {1 / (near_point * near_point * far_point * far_point), 0, 0};
  if (point == winograd_points - 1) return {0, 0, 1};
  const float at = (point < 3 ? near_point : far_point) * (point % 2 == 1 ? 1.0F : -1.0F);
  const float other = point < 3 ? far_point : near_point;
  const float divisor = 2 * at * at * (at * at - other * other);
  return {1 / divisor, at / divisor, at * at / divisor};
}

// These shares of the bias add up to one in each of a band's rows.
float share_of_bias(Index point) {
  constexpr float square = far_point * far_point;
  constexpr std::array<float, winograd_points> shares{
      1 - 1 / square, 0, 0, (1 + far_point) / (2 * square), (1 - far_point) / (2 * square), 1 - square};
  return shares.at(point);
}

// A short pass that adds up a few slices. Each group of channels, in its input or in its result, has `slices`.
class Mixture final : public ir::Kernel {
 public:
  Mixture(const char* shader, Index terms, Index slices, const Slide& rows = {})
      : shader_(shader), terms_(terms), slices_(slices), rows_(rows) {}

  // For a result of this shape.
  Variant variant_for(const Sizes& shape, int most_pixels, const Situation& situation) const {
    const ir::Grid grid = ir::Grid::of(shape.usual());
    Variant variant{.block = {1, 4}};
    int& pixels = variant.block.pixels;
    while (pixels > 1 && (most_pixels % pixels != 0 || pixels > grid.width || !situation.has_room_for(variant))) {
      pixels /= 2;
    }
    variant.is_mediump = situation.may_gain_by_mediump(variant);
    const Index texels = grid.images * grid.slices() * grid.height * grid.width;
    const auto fetches = static_cast<double>(terms_ * pixels);
    Work work = situation.work_of(variant, ceil_div(texels, pixels));
    work.fetch(fetches, situation.input.storage, situation.device.prices);
    work.instructions += fetches;
    work.bytes += static_cast<double>(texels * texel_bytes(situation.input.storage));
    variant.cost = work.time(situation.device.prices) + work.instructions * situation.device.prices.compile;
    return variant;
  }

  KernelCode write(ir::Accessors& accessors, const Variant& variant) const override {
    accessors.share_across_sizes();
    ir::Bindings bindings{{"pixels", variant.block.pixels},          {"terms", terms_},
                          {"slices", accessors.size(slices_)},       {"height", accessors.size(rows_.input)},
                          {"pad", accessors.size(rows_.pad_before)}, {"near", ir::literal(near_point)},
                          {"far", ir::literal(far_point)},           {"scale", ir::literal(winograd_scale)}};
    bindings.merge(ir::bindings_of("input", {accessors.addressing(0, ir::Form::slice, variant.block.pixels)}));
    return {KernelCode::Computes::block, shader_, bindings};
  }

 private:
  const char* shader_;
  Index terms_;
  Index slices_;
  Slide rows_;
};

Sizes result_shape(const Convolution& convolution, const Size& images) {
  return {images, convolution.outputs, convolution.window.y.output, convolution.window.x.output};
}

// Each group gives all of `whole`'s outputs, in whole slices. weight() is given the group, and then as a WeightReader.
template <class Weight, class Bias>
Convolution in_groups(const Convolution& whole, Index groups, Index inputs, const Weight& weight,
                      const Bias& bias_share) {
  const Index padded = round_up(whole.outputs, 4);
  Convolution grouped{whole.window, inputs, groups * padded, groups, whole.weights, {}};
  grouped.narrow = whole.narrow;
  if (grouped.narrow) grouped.narrow->units.clear();
  for (Index output = 0; output < grouped.outputs; ++output) {
    const Index own = std::min(output % padded, whole.outputs - 1);
    grouped.affine.scale.push_back(whole.affine.scale[own]);
    grouped.affine.shift.push_back(whole.affine.shift[own] * bias_share(output / padded));
    if (grouped.narrow && whole.narrow) grouped.narrow->units.push_back(whole.narrow->units[own]);
  }
  grouped.derived_weight = [weight, padded, outputs = whole.outputs](Index output, Index position) {
    return output % padded < outputs ? weight(output / padded, output % padded, position) : 0.0F;
  };
  return grouped;
}

// For a pass whose result only the next pass reads.
Situation before_the_last(const Situation& last, Storage storage, const ir::StoredInput& input) {
  return {last.device, last.weight_precision, Precision::fp32, storage, last.device.limits.blends_float, false, false,
          input};
}

ir::EarlierPass cheapest_pass(const Convolution& convolution, const Size& images, const Situation& situation) {
  const std::vector<Variant> all = convolution_variants(convolution, images.usual(), situation);
  const Variant& best =
      *std::min_element(all.begin(), all.end(), [](const Variant& a, const Variant& b) { return a.cost < b.cost; });
  return {result_shape(convolution, images), situation.storage_of(best), convolution_kernel(convolution, images),
          std::make_shared<Variant>(best)};
}

Variant ending_with(const Mixture& last, std::vector<ir::EarlierPass> earlier, const Sizes& shape, int most_pixels,
                    Situation situation) {
  situation.input = {.storage = earlier.back().storage};
  Variant variant = last.variant_for(shape, most_pixels, situation);
  for (const ir::EarlierPass& pass : earlier) variant.cost += pass.variant->cost;
  variant.earlier_passes = std::move(earlier);
  variant.last_kernel = std::make_shared<Mixture>(last);
  return variant;
}

// The transforms run down the columns. That leaves the taps along each row to share their fetches, and only doubles
// the weights.
Variant by_winograd(const Convolution& whole, const Size& images, const Situation& situation) {
  const Slide& rows = whole.window.y;
  const Index columns = whole.window.x.kernel;
  const auto weight = [given = WeightReader(whole), columns](Index point, Index output, Index position) {
    const Index top = position / columns * 3 * columns + position % columns;
    const auto [first, middle, last] = factors_of_rows(point);
    return first * given(output, top) + middle * given(output, top + columns) + last * given(output, top + 2 * columns);
  };
  const auto bias = [](Index point) { return share_of_bias(point) * winograd_scale; };
  Convolution products = in_groups(whole, winograd_points, winograd_points * whole.inputs, weight, bias);
  const Size bands = ceil_div(rows.output, rows_in_band);
  products.window.y = {bands, bands};

  // Halves would gain a software rasteriser nothing, and may not hold an input that is kept in 32 bits.
  const bool may_round = !situation.device.is_software() && !situation.narrows_losslessly &&
                         situation.input.storage == Storage::half && situation.weight_precision == Precision::fp16;
  const Storage storage = may_round ? situation.plain_storage : situation.device.storage_of_floats();
  const ir::EarlierPass middle =
      cheapest_pass(products, images, before_the_last(situation, storage, {.storage = storage}));

  const Sizes transformed{images, products.inputs, bands, whole.window.x.input};
  const auto first = std::make_shared<Mixture>(shaders::winograd_input, 4, whole.inputs / 4, rows);
  const auto first_variant = std::make_shared<Variant>(first->variant_for(
      transformed, middle.variant->block.pixels, before_the_last(situation, storage, situation.input)));
  return ending_with(Mixture(shaders::winograd_output, 5, ceil_div(whole.outputs, 4)),
                     {{transformed, storage, first, first_variant}, middle}, result_shape(whole, images), 4, situation);
}

// Each group sums a share of the input's channels, which gives that many times the threads.
Variant in_shares(const Convolution& whole, Index shares, const Size& images, const Situation& situation) {
  const Index length = whole.inputs / shares * whole.window.taps();
  const auto weight = [given = WeightReader(whole), length](Index share, Index output, Index position) {
    return given(output, share * length + position);
  };
  const Convolution parts =
      in_groups(whole, shares, whole.inputs, weight, [](Index share) { return share == 0 ? 1.0F : 0.0F; });
  const Situation inner = before_the_last(situation, situation.device.storage_of_floats(), situation.input);
  return ending_with(Mixture(shaders::sum_of_groups, shares, ceil_div(whole.outputs, 4)),
                     {cheapest_pass(parts, images, inner)}, result_shape(whole, images), situation.can_pair ? 2 : 1,
                     situation);
}

}  // namespace

std::vector<Variant> variants_in_passes(const Convolution& convolution, const Size& images,
                                        const Situation& situation) {
  std::vector<Variant> found;
  const bool is_plain = convolution.groups == 1 && convolution.parts.size() <= 1 && convolution.inputs % 4 == 0;
  if (!is_plain || situation.input.runs_kernel) return found;

  // Narrow weights would no longer be narrow, and sums of integers no longer exact.
  const Slide& rows = convolution.window.y;
  const bool has_many_channels =
      std::min(convolution.inputs, convolution.outputs) >= fewest_winograd_channels * (situation.can_pair ? 2 : 1);
  if (rows.kernel == 3 && rows.stride == 1 && rows.dilation == 1 && !convolution.narrow &&
      is_floating(convolution.weights.type()) && (has_many_channels || situation.passes == 3)) {
    found.push_back(by_winograd(convolution, images, situation));
  }

  const Prices& prices = situation.device.prices;
  const auto wanted = std::max(prices.fewest_fragments, static_cast<Index>(prices.pipes.threads * prices.pipes.widest));
  const Index texels = element_count(result_shape(convolution, images).usual()) / 4;
  const Index slices = convolution.inputs / 4;
  for (const Index shares : {2, 4, 8, 16}) {
    const bool has_a_chance = texels * shares <= 8 * wanted && slices * convolution.window.taps() >= 8 * shares;
    if (slices % shares == 0 && (has_a_chance || situation.passes == 2)) {
      found.push_back(in_shares(convolution, shares, images, situation));
    }
  }
  return found;
}

}  // namespace texelnet::layers
