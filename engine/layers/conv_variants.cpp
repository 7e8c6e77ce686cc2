#include "layers/conv_variants.hpp"

#include <algorithm>
#include <numeric>

#include "layers/conv_cost.hpp"
#include "layers/conv_weights.hpp"

namespace texelnet::layers {
namespace {

using ir::Situation;
using ir::Variant;
using ir::WeightSource;

// The narrowest storage of the weights that the precision allows.
Storage texture_storage(const Convolution& convolution, const Variant& variant, const DeviceProfile& device,
                        Precision of_weights) {
  const Storage exact = can_use_narrow_weights(convolution, variant) && convolution.narrow ? convolution.narrow->storage
                                                                                           : Storage::single;
  if (exact != Storage::half && of_weights != Precision::fp16) return exact;
  return device.is_software() ? Storage::half_pairs : Storage::half;
}

// Lists the variants of one convolution.
class VariantLister {
 public:
  VariantLister(const Convolution& convolution, Index images, const Situation& situation)
      : convolution_(convolution), images_(images), situation_(situation), prices_(situation.device.prices) {}

  std::vector<Variant> list() {
    const Slide& x = convolution_.window.x;
    const bool suits_winograd = x.stride == 1 && x.dilation == 1 && !convolution_.is_depthwise();
    // A depthwise step is so short that widening its subtotal would cost more than fp16 saves.
    const bool may_use_halves = situation_.arithmetic == Precision::fp16 && !convolution_.is_depthwise();
    for (const ir::Block& block : blocks()) {
      for (int taps = 1; taps <= 9; ++taps) {
        if (x.kernel % taps != 0) continue;
        Variant variant{.block = block, .slices_per_fetch = slices_per_fetch(block), .taps = taps};
        add_with_each_source(variant);
        if (may_use_halves) {
          Variant in_halves = variant;
          in_halves.arithmetic = Precision::fp16;
          in_halves.is_mediump = true;
          add_with_each_source(in_halves);
        }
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
        if (slices > most_slices || (pixels > 1 && situation_.input.runs_kernel)) continue;
        if (bits <= situation_.device.most_target_bits()) found.push_back({slices, pixels});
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

  void add_with_each_source(Variant variant) {
    const ConvolutionStep step(convolution_, variant);
    variant.steps_per_draw = variant.steps = step.span.fetches;
    variant.sweeps = ceil_div(step.span.tiles, convolution_.groups);
    variant.weights = WeightSource::texture;
    variant.weight_storage = texture_storage(convolution_, variant, situation_.device, situation_.weight_precision);
    add(variant, step);

    // Halves take less memory and fewer loads, but must be widened.
    variant.weights = WeightSource::uniform;
    if (holds_halves(variant.weight_storage)) add_with_uniform_weights(variant, step);
    variant.weight_storage = Storage::single;
    add_with_uniform_weights(variant, step);
  }

  void add_with_uniform_weights(Variant variant, const ConvolutionStep& step) {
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
    return variant.arithmetic == Precision::fp16 && variant.taps == 1 && !situation_.input.runs_kernel &&
           variant.partial_sums() == 1 && convolution_.groups == 1 && std::all_of(parts.begin(), parts.end(), is_even);
  }

  void add(Variant variant, const ConvolutionStep& step) {
    if (!situation_.has_room_for(variant)) return;
    if (variant.taps > 1 && step.multiply_adds() > prices_.longest_step) return;
    // At the end, a compiler fetches every bias and residual while it still holds the sums.
    const double held = std::min(situation_.ending_fetches, prices_.starts_products_early ? 4.0 : 2.0);
    const double at_end = 4 * (variant.block.slices + variant.block.vec4s() * (1 + held));
    if (at_end > static_cast<double>(prices_.registers + 8)) return;
    const Index registers = ConvolutionCost(convolution_, variant, step, situation_).registers();
    if (registers > prices_.registers && variant.block.vec4s() * variant.taps > 1) {
      // A fence is a `break`, so it needs a loop.
      variant.fenced = variant.taps > 1 && (variant.steps > 1 || step.positions > 1);
      if (!variant.fenced || registers > prices_.fenced_registers) return;
    }
    if (can_pair_steps(variant, step)) variant.steps_in_turn = 2;
    variant.cost = ConvolutionCost(convolution_, variant, step, situation_).of_frame(images_);
    // Widening takes registers, and a fenced step with its weights in a texture has none to spare.
    const bool has_room = !variant.fenced || variant.weights != WeightSource::texture;
    if (!variant.is_mediump && has_room && situation_.may_gain_by_mediump(variant)) {
      Variant other = variant;
      other.is_mediump = true;
      other.cost = ConvolutionCost(convolution_, other, step, situation_).of_frame(images_);
      if (other.cost < variant.cost) variant = other;
    }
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

Variant pending_convolution_variant(const Convolution& convolution, const DeviceProfile& device, Precision of_weights) {
  Variant variant{.weights = WeightSource::texture, .taps = std::gcd(static_cast<int>(convolution.window.x.kernel), 3)};
  variant.weight_storage = texture_storage(convolution, variant, device, of_weights);
  variant.steps_per_draw = variant.steps = InputSpan(convolution, variant).fetches;
  return variant;
}

}  // namespace texelnet::layers
