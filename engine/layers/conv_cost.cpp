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
                          (variant_.taps < convolution_.window.x.kernel ? 2 : 0) +
                          (variant_.taps == 1 && convolution_.window.x.stride > 1 ? columns : 0);
  const Index products = step_.multiply_adds() + step_.weight_loads(variant_) + 4 * std::ssize(step_.second);
  const ir::StoredInput& input = situation_.input;
  const Index for_input = input.runs_kernel ? 18 : input.fetches > 1 ? 8 + 2 * columns : 0;
  const bool unpacks = variant_.weights == ir::WeightSource::uniform && variant_.weight_storage == Storage::half;
  // A compiler that needs fences starts fetching weights early, so those of the later taps wait in registers.
  const bool fetches_early = variant_.weights == ir::WeightSource::texture && prices_.fenced_registers > 0;
  const Index waiting = fetches_early ? 6 * (variant_.block.slices - 1) * (variant_.taps - 1) : 0;
  const Index for_weights = 2 * variant_.block.slices + waiting + (unpacks && prices_.widening > 0 ? 6 : 0);
  const Index for_groups =
      convolution_.groups > 1 && !convolution_.is_depthwise() && prices_.starts_products_early ? 3 : 0;
  return values + addresses + for_input + for_weights + for_groups + step_.masks() +
         (prices_.starts_products_early ? products : 0);
}

double ConvolutionCost::of_frame(Index images) const {
  const bool is_uniform = variant_.weights == ir::WeightSource::uniform;
  const Index tiles = step_.span.tiles;
  const Index side = is_uniform && variant_.tiles_per_draw == 1 ? prices_.shaded_square : 1;
  const Index fragments = images * tiles * round_up(convolution_.window.usual_rows(), side) *
                          round_up(ceil_div(convolution_.window.usual_columns(), variant_.block.pixels), side);
  const Index weight_bytes = tiles * step_.positions * variant_.steps * step_.weight_bytes(variant_);
  const Index input_texels = images * ceil_div(convolution_.inputs, 4) * convolution_.window.y.input.usual() *
                             convolution_.window.x.input.usual();
  const Storage input_storage = situation_.input.storage;
  const Index partial_sums = variant_.partial_sums();
  const Index steps = step_.positions * variant_.steps;
  const int targets = situation_.targets_of(variant_);

  Work work = situation_.work_of(variant_, fragments);
  const double for_columns = times(std::ssize(step_.offsets), has_aligned_pixels() ? 1 : 3) * prices_.position / 6;
  work.registers = registers();
  work.instructions += times(step_.positions, prices_.position + (prices_.misaligned > 0 ? for_columns : 0));
  work.fetch(variant_.block.slices, Storage::single, prices_);
  work.instructions = times(partial_sums, work.instructions) + times((partial_sums - 1) * targets, prices_.blend);
  work.bytes += static_cast<double>(weight_bytes);
  work.swept_bytes = times(input_texels, texel_bytes(input_storage)) / vec4s_per_texel(input_storage);
  work.sweeps = static_cast<double>(variant_.sweeps);
  if (is_uniform) work.draws = static_cast<double>(images * ceil_div(tiles, variant_.tiles_per_draw) * partial_sums);

  const Work step = of_step();
  work.instructions += times(steps, step.instructions);
  work.multiply_adds = times(steps, step.multiply_adds);
  work.texture += times(steps, step.texture);
  work.loads += times(steps, step.loads);
  work.waits += times(steps, std::max(step.waits, variant_.fenced ? static_cast<double>(step_.rounds) : 1));

  const double code_size = step.instructions + times(targets, prices_.target);
  const double burden = burdens_next_layer() ? times(fragments, work.instructions) * 0.2 : 0;
  return work.time(prices_) + burden + times(weight_bytes, prices_.held_byte) + code_size * prices_.compile;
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

void ConvolutionCost::add_input(Work& step) const {
  const ir::StoredInput& input = situation_.input;
  const auto columns = static_cast<double>(step_.offsets.size());
  double fetches = input.is_paired ? 1 : variant_.slices_per_fetch;
  // Neighbouring columns share a fetch if the compiler can see that their addresses are the same.
  if (input.pairs_pixels && has_constant_layers() && (variant_.taps > 1 || convolution_.window.x.stride == 1))
    fetches /= 2;
  const double unpacking = input.is_paired ? prices_.unpack : input.pairs_pixels ? prices_.unpack / 2 : 0;
  const double computing = 3 * (input.fetches - 1);
  step.fetch(columns * fetches * input.fetches, input.storage, prices_);
  step.multiply_adds += has_constant_layers() ? 0.5 : 0.75 * columns;  // Addresses are floats.
  step.instructions += columns * (unpacking + computing + (has_constant_layers() ? 0 : prices_.misaligned));
}

void ConvolutionCost::add_weights(Work& step) const {
  const Storage storage = variant_.weight_storage;
  const auto reads = static_cast<double>(step_.weight_loads(variant_));
  step.instructions += reads * (storage == Storage::half_pairs ? prices_.unpack : storage == Storage::bfloat ? 1 : 0);
  if (variant_.weights == ir::WeightSource::texture) return step.fetch(reads, storage, prices_);

  const bool is_converted = (storage == Storage::half) != (variant_.arithmetic == Precision::fp16);
  if (is_converted && storage != Storage::half_pairs)
    step.instructions += times(step_.weight_vectors(), prices_.widening);
  step.instructions += reads * (variant_.tiles_per_draw > 1 ? prices_.divergent_uniform : prices_.uniform);
  step.loads += reads;
  step.waits += reads / prices_.pipes.reads_in_wait;
}

Work ConvolutionCost::of_step() const {
  const bool in_halves = variant_.arithmetic == Precision::fp16;
  const double subtotals = in_halves ? 2.0 * variant_.block.vec4s() / variant_.steps_in_turn : 0;
  const double fences = variant_.fenced ? times(step_.rounds - 1, prices_.step) : 0;
  Work step{.is_mediump = variant_.is_mediump};
  step.multiply_adds = times(step_.multiply_adds(), in_halves ? prices_.fp16_multiply_add : 1) + subtotals / 2 +
                       times(std::ssize(step_.second), variant_.slices_per_fetch);
  step.instructions = step.multiply_adds + prices_.step + fences + subtotals / 2 +
                      times(step_.masks(), variant_.slices_per_fetch) +
                      times(step_.sums * variant_.block.slices, prices_.sum);
  add_input(step);
  add_weights(step);
  return step;
}

bool gains_by_blending(const Convolution& convolution, const DeviceProfile& device) {
  const Prices& prices = device.prices;
  const Index weights_in_block = device.uniform_block_bytes() / 16;
  if (convolution.inputs_per_group() * convolution.window.taps() <= weights_in_block) return false;
  constexpr double usual_pixels_in_block = 4;
  const double saved_for_pixel = times(weights_in_block, std::max(prices.fetch, prices.pipes.texel) -
                                                             std::max(prices.uniform, prices.pipes.load)) /
                                 usual_pixels_in_block;
  return times(convolution.window.usual_rows() * convolution.window.usual_columns(), saved_for_pixel - prices.blend) >
         prices.draw;
}

}  // namespace texelnet::layers
