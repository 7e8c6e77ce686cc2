#include "device/work.hpp"

#include <algorithm>

namespace texelnet {
namespace {

// The pipes are priced warily. If they are faster, the arithmetic decides, so that always counts for this much.
constexpr double weight_of_arithmetic = 0.5;

// A plan should suit the largest GPU of its family too, whose cores a small pass would leave idle.
constexpr double weight_of_widest = 0.25;

// For a thread that runs alone.
constexpr double cycles_of_multiply_add = 8;
constexpr double cycles_of_wait = 150;

}  // namespace

void Work::fetch(double count, Storage storage, const Prices& prices) {
  const Pipes& pipes = prices.pipes;
  const bool stays_half = is_mediump && storage == Storage::half;
  instructions += count * (prices.fetch + (stays_half ? prices.mediump_fetch : 0));
  texture += count * (stays_half ? pipes.mediump_texel : texel_bits(storage) > 64 ? 2 * pipes.texel : pipes.texel);
  waits += count / pipes.reads_in_wait;
}

double Work::time(const Prices& prices) const {
  const Pipes& pipes = prices.pipes;
  const bool knows_threads = pipes.clock > 0;
  const double busy = knows_threads ? fragments : std::max(fragments, static_cast<double>(prices.fewest_fragments));
  const double threads = pipes.threads * (registers <= pipes.few_registers   ? 2
                                          : registers > pipes.many_registers ? 0.5
                                                                             : 1);
  const double batches = knows_threads ? std::max(1.0, fragments / threads) : 1;
  const double traffic = bytes + swept_bytes * (swept_bytes > pipes.cache_bytes ? std::min(sweeps, batches) : 1);
  const double one_thread = (cycles_of_multiply_add * instructions + cycles_of_wait * waits) * pipes.clock;
  const double arithmetic =
      busy * (pipes.multiplies_apart ? std::max(multiply_adds, instructions - multiply_adds) : instructions);

  const double busiest = std::max(
      {arithmetic, fragments * texture, fragments * loads * pipes.load, traffic * pipes.byte, batches * one_thread});
  const double on_narrowest = weight_of_arithmetic * arithmetic + (1 - weight_of_arithmetic) * busiest;
  const double on_widest = std::max(on_narrowest / pipes.widest, one_thread);
  return (1 - weight_of_widest) * on_narrowest + weight_of_widest * on_widest + prices.pass + draws * prices.draw;
}

}  // namespace texelnet
