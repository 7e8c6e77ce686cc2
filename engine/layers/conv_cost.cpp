#include "layers/conv_cost.hpp"

#include <algorithm>

namespace texelnet::layers {
namespace {

double times(Index count, double price) { return static_cast<double>(count) * price; }

}  // namespace

Index ConvolutionCost::registers() const {
  const Index columns = std::ssize(step_.offsets);
  const Index inputs = columns * (convolution_.is_depthwise() ? step_.span.fetch_channels : step_.span.used_channels);
  const Index sums = step_.sums * variant_.block.slices;
  // In fp16, each sum has a subtotal as well, and the inputs take less room.
  const Index values = variant_.arithmetic == Precision::fp16 ? 7 * sums + 3 * inputs / 4 : 4 * sums + inputs;
  const Index addresses = (has_aligned_pixels() ? columns / 2 : 2 * columns) + std::ssize(convolution_.parts) +
                          (variant_.weights == ir::WeightSource::texture ? 4 : 0) +
                          (variant_.taps < convolution_.window.x.kernel ? 2 : 0);
  const Index products = step_.multiply_adds() + step_.weight_loads(variant_) + 4 * std::ssize(step_.second);
  return values + addresses + step_.masks() + (prices_.starts_products_early ? products : 0);
}

double ConvolutionCost::of_frame(Index images) const {
  const bool is_uniform = variant_.weights == ir::WeightSource::uniform;
  const Index tiles = step_.span.tiles;
  const Index side = is_uniform && variant_.tiles_per_draw == 1 ? prices_.shaded_square : 1;
  const Index fragments = images * tiles * round_up(convolution_.window.usual_rows(), side) *
                          round_up(ceil_div(convolution_.window.usual_columns(), variant_.block.pixels), side);
  const Index draws = is_uniform ? images * ceil_div(tiles, variant_.tiles_per_draw) * variant_.partial_sums() : 1;
  const Index weight_bytes = tiles * step_.positions * variant_.steps * step_.weight_bytes(variant_);
  const double code_size = of_step() + times(situation_.targets_of(variant_), prices_.target);
  const double cost = times(std::max(fragments, prices_.fewest_fragments), of_fragment()) + times(draws, prices_.draw) +
                      times(weight_bytes, prices_.weight_byte) + code_size * prices_.compile;
  return cost * (burdens_next_layer() ? 1.2 : 1);
}

// Whether each block starts at the start of one of the input's blocks.
bool ConvolutionCost::has_aligned_pixels() const {
  return !situation_.input.is_moved && step_.x_multiple % situation_.input.block.pixels == 0;
}

// Whether each column comes from the same texture layer in every step.
bool ConvolutionCost::has_constant_layers() const {
  return has_aligned_pixels() && situation_.input.block.slices == (situation_.input.is_paired ? 2 : 1);
}

// The next layer could seldom line its blocks up with these. With pairs, it would then fetch twice as often.
bool ConvolutionCost::burdens_next_layer() const {
  const auto [slices, pixels] = variant_.block;
  if (situation_.can_pair) return slices % 2 == 1 && 8 % pixels != 0 && ceil_div(convolution_.outputs, 4) % 2 == 0;
  return prices_.misaligned > 0 && (4 % pixels != 0 || slices > 2);
}

double ConvolutionCost::of_column() const {
  const ir::StoredInput& input = situation_.input;
  double fetch = input.is_paired ? prices_.fetch + prices_.unpack : prices_.fetch * variant_.slices_per_fetch;
  if (input.pairs_pixels) {
    // Neighbouring columns share a fetch if the compiler can see that their addresses are the same.
    const bool is_shared = has_constant_layers() && (variant_.taps > 1 || convolution_.window.x.stride == 1);
    fetch = (prices_.fetch * (is_shared ? 0.5 : 1) + prices_.unpack / 2) * variant_.slices_per_fetch;
  }
  return fetch + (has_constant_layers() ? 0 : prices_.misaligned);
}

double ConvolutionCost::of_weight_load() const {
  const Storage storage = variant_.weight_storage;
  const double unpack = storage == Storage::half_pairs ? prices_.unpack : storage == Storage::bfloat ? 1 : 0;
  if (variant_.weights == ir::WeightSource::texture) return prices_.fetch + unpack;
  return (variant_.tiles_per_draw > 1 ? prices_.divergent_uniform : prices_.uniform) + unpack;
}

double ConvolutionCost::of_step() const {
  const bool in_halves = variant_.arithmetic == Precision::fp16;
  const double widening = in_halves ? 2.0 * variant_.block.vec4s() / variant_.steps_in_turn : 0;
  const double fences = variant_.fenced ? times(step_.rounds - 1, prices_.step / 2) : 0;
  const Index masks_and_transforms = (step_.masks() + std::ssize(step_.second)) * variant_.slices_per_fetch;
  return prices_.step + fences + times(step_.multiply_adds(), in_halves ? prices_.fp16_multiply_add : 1) + widening +
         times(masks_and_transforms, 1) + times(step_.sums * variant_.block.slices, prices_.sum) +
         times(std::ssize(step_.offsets), of_column()) + times(step_.weight_loads(variant_), of_weight_load());
}

double ConvolutionCost::of_fragment() const {
  // A blended result that would otherwise be fp16 has twice the bytes to write.
  const Index draws = variant_.partial_sums();
  const Index written =
      situation_.targets_of(variant_) * (draws > 1 && situation_.plain_storage == Storage::half ? 2 : 1);
  const double around_loop = prices_.fragment + times(step_.positions, prices_.position) +
                             times(variant_.block.slices, prices_.fetch) + times(written, prices_.target);
  return times(step_.positions * variant_.steps, of_step()) + times(draws, around_loop) +
         times((draws - 1) * written, prices_.blend);
}

bool gains_by_blending(const Convolution& convolution, const DeviceProfile& device) {
  const Prices& prices = device.prices;
  const Index weights_in_block = device.uniform_block_bytes() / 16;
  if (convolution.inputs_per_group() * convolution.window.taps() <= weights_in_block) return false;
  constexpr double usual_pixels_in_block = 4;
  const double saved_for_pixel = times(weights_in_block, prices.fetch - prices.uniform) / usual_pixels_in_block;
  return times(convolution.window.usual_rows() * convolution.window.usual_columns(), saved_for_pixel - prices.blend) >
         prices.draw;
}

}  // namespace texelnet::layers
