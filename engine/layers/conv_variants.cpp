#include "layers/conv_variants.hpp"

#include <algorithm>

#include "layers/conv_cost.hpp"
#include "layers/conv_weights.hpp"

namespace texelnet::layers {
namespace {

using ir::Situation;
using ir::Variant;
using ir::WeightSource;

// Lists the variants of one convolution.
class VariantLister {
 public:
  VariantLister(const Convolution& convolution, Index images, const Situation& situation)
      : convolution_(convolution), images_(images), situation_(situation), prices_(situation.device.prices) {}

  std::vector<Variant> list() {
    const Slide& x = convolution_.window.x;
    const bool suits_winograd =
        x.stride == 1 && x.dilation == 1 && !convolution_.is_depthwise() && situation_.arithmetic == Precision::fp32;
    for (const ir::Block& block : blocks()) {
      for (int taps = 1; taps <= 9; ++taps) {
        if (x.kernel % taps != 0) continue;
        Variant variant{.block = block, .slices_per_fetch = slices_per_fetch(block), .taps = taps};
        // A depthwise step is so short that widening its subtotal would cost more than fp16 saves.
        if (!convolution_.is_depthwise()) variant.arithmetic = situation_.arithmetic;
        add_with_each_source(variant);
        variant.winograd = suits_winograd && taps == 3 && block.pixels % 2 == 0;
        if (variant.winograd) add_with_each_source(variant);
      }
    }
    return std::move(variants_);
  }

 private:
  std::vector<ir::Block> blocks() const {
    // A depthwise convolution's slices share no input, so they gain only from being stored as a pair.
    const int most_slices = !convolution_.is_depthwise() ? 8 : situation_.can_pair ? 2 : 1;
    std::vector<ir::Block> found;
    for (int slices : {1, 2, 3, 4, 5, 6, 8}) {
      for (int pixels : {1, 2, 3, 4, 5, 6, 7, 8, 14, 16}) {
        const int bits = slices * pixels * texel_bits(situation_.plain_storage);
        if (slices <= most_slices && bits <= situation_.device.most_target_bits()) found.push_back({slices, pixels});
      }
    }
    return found;
  }

  int slices_per_fetch(const ir::Block& block) const {
    if (convolution_.is_depthwise()) return block.slices;
    const std::vector<Index> parts = convolution_.part_channels();
    const auto fills_pairs = [](Index channels) { return ceil_div(channels, 4) % 2 == 0; };
    return situation_.input.is_paired && std::all_of(parts.begin(), parts.end(), fills_pairs) ? 2 : 1;
  }

  Storage texture_storage(const Variant& variant) const {
    const Storage exact = can_use_narrow_weights(convolution_, variant) && convolution_.narrow
                              ? convolution_.narrow->storage
                              : Storage::single;
    if (exact != Storage::half && situation_.weight_precision != Precision::fp16) return exact;
    return situation_.device.is_software() ? Storage::half_pairs : Storage::half;
  }

  void add_with_each_source(Variant variant) {
    const ConvolutionStep step(convolution_, variant);
    variant.steps_per_draw = variant.steps = step.span.fetches;
    variant.weights = WeightSource::texture;
    variant.weight_storage = texture_storage(variant);
    add(variant, step);

    variant.weights = WeightSource::uniform;
    const bool gains_by_pairs = situation_.device.is_software() && prices_.uniform > prices_.unpack;
    if (!holds_halves(variant.weight_storage) || (!prices_.reads_halves && !gains_by_pairs)) {
      variant.weight_storage = Storage::single;
    }
    const Index steps_in_block =
        situation_.device.uniform_block_bytes() / (step.positions * step.weight_bytes(variant));
    if (steps_in_block < variant.steps) {
      if (steps_in_block == 0 || !situation_.can_blend || convolution_.part_channels().size() > 1) return;
      variant.steps_per_draw = ceil_div(variant.steps, ceil_div(variant.steps, steps_in_block));
    }
    add(variant, step);

    // A power of two, so that the tiles of a draw make one rectangle.
    while (variant.tiles_per_draw < step.span.tiles &&
           std::min(2 * variant.tiles_per_draw, step.span.tiles) * variant.steps <= steps_in_block) {
      variant.tiles_per_draw *= 2;
    }
    if (variant.tiles_per_draw > 1) add(variant, step);
  }

  // Two short steps in one turn share the widening of their fp16 subtotal.
  bool can_pair_steps(const Variant& variant, const ConvolutionStep& step) const {
    const std::vector<Index> parts = convolution_.part_channels();
    const auto is_even = [&](Index channels) { return ceil_div(channels, step.span.fetch_channels) % 2 == 0; };
    return variant.arithmetic == Precision::fp16 && variant.taps == 1 && variant.partial_sums() == 1 &&
           convolution_.groups == 1 && std::all_of(parts.begin(), parts.end(), is_even);
  }

  void add(Variant variant, const ConvolutionStep& step) {
    const int targets = situation_.targets_of(variant);
    if (targets > situation_.device.limits.max_draw_buffers) return;
    if (targets * texel_bits(situation_.storage_of(variant)) > situation_.device.most_target_bits()) return;
    if (variant.taps > 1 && step.multiply_adds() > prices_.longest_step) return;
    const Index registers = ConvolutionCost(convolution_, variant, step, situation_).registers();
    if (registers > prices_.registers) {
      // A fence is a `break`, so it needs a loop.
      variant.fenced = variant.taps > 1 && (variant.steps > 1 || step.positions > 1);
      if (!variant.fenced || registers > prices_.fenced_registers) return;
    }
    if (can_pair_steps(variant, step)) variant.steps_in_turn = 2;
    variant.cost = ConvolutionCost(convolution_, variant, step, situation_).of_frame(images_);
    variants_.push_back(variant);
  }

  const Convolution& convolution_;
  Index images_;
  const Situation& situation_;
  const Prices& prices_;
  std::vector<Variant> variants_;
};

}  // namespace

std::vector<Variant> convolution_variants(const Convolution& convolution, Index images, const Situation& situation) {
  return VariantLister(convolution, images, situation).list();
}

}  // namespace texelnet::layers
