#include "device/prices.hpp"
namespace texelnet {
namespace {

// Fitted to timings. A draw is priced high, since uniform weights add programs too.
constexpr Prices llvmpipe_prices{.fp16_multiply_add = 1,
                                 .fetch = 9,
                                 .mediump_fetch = 0.7,
                                 .misaligned = 0,
                                 .unpack = 3,
                                 .uniform = 8,
                                 .divergent_uniform = 16,
                                 .step = 4,
                                 .sum = 5,
                                 .position = 20,
                                 .target = 20,
                                 .blend = 30,
                                 .fragment = 70,
                                 .pass = 400000,
                                 .draw = 400000,
                                 .held_byte = 0,
                                 .compile = 600,
                                 .longest_job = 1e30,
                                 .shaded_square = 4,
                                 .fewest_fragments = 16,
                                 .longest_step = 440,
                                 .registers = 512,
                                 .fenced_registers = 0,
                                 .starts_products_early = false,
                                 .converts_bytes = false,
                                 .widening = 1,
                                 .most_target_bits = 1024,
                                 .uniform_block_bytes = 16384,
                                 .page = 64,
                                 .page_square = 4,
                                 .thread_square = 64,
                                 .wrap_fraction = 3};

// For a GPU whose compiler we have not seen, from the published rates of phone GPUs.
constexpr Prices gpu_prices{.fp16_multiply_add = 0.5,
                            .fetch = 4,
                            .mediump_fetch = 0.7,
                            .misaligned = 1,
                            .unpack = 4,
                            .uniform = 1,
                            .divergent_uniform = 2,
                            .step = 3,
                            .sum = 0,
                            .position = 6,
                            .target = 6,
                            .blend = 16,
                            .fragment = 10,
                            .pass = 400000,
                            .draw = 400000,
                            .held_byte = 0.5,
                            .compile = 0,
                            .longest_job = 2.5e8,
                            .shaded_square = 8,
                            .fewest_fragments = 8192,
                            .longest_step = 96,
                            .registers = 47,
                            .fenced_registers = 0,
                            .starts_products_early = false,
                            .converts_bytes = false,
                            .widening = 4,
                            .most_target_bits = 256,
                            .uniform_block_bytes = 16384,
                            .page = 4096,
                            .page_square = 8,
                            .thread_square = 0,
                            .wrap_fraction = 3,
                            .pipes = {.byte = 2}};

// It loads a uniform once for all lanes. A loop is then fastest while its code fits in the CPU's instruction cache.
Prices recent_llvmpipe_prices() {
  Prices prices = llvmpipe_prices;
  prices.uniform = 3.5;
  prices.longest_step = 128;
  return prices;
}

// A page waits for every program to compile before its first frame, and a large one takes over half a second.
Prices swiftshader_prices() {
  Prices prices = llvmpipe_prices;
  prices.uniform = prices.divergent_uniform = 14;
  prices.compile = 20000;
  prices.shaded_square = 2;
  prices.longest_job = 4e9;  // A browser waits some seconds for its GPU process.
  return prices;
}

// The instructions of Mali, Adreno and VideoCore were fitted to the issue slots of Mesa's compilers. The pipes and the
// passes are those of the wary reading in tools/gpus/estimate.py, and a draw is priced higher than there, for the CPU's
// sake. Mesa's Mali and VideoCore drivers load a uniform block through the ordinary caches, so a larger one only saves
// draws. On Adreno even 16 KiB is too large for the constant memory.
//
// A Mali draws 16x16 pixels at a time in memory on the chip, and takes fewer if the targets do not fit. Mesa gives that
// as 8 KiB up to the G71, of which we use half, and at least 16 KiB later, which we fill: four fp32 targets halve a
// convolution's fetches. An Adreno has 512 KiB or more, and sizes its bins to fit.
Prices mali_prices(Family family, bool may_be_any) {
  constexpr Pipes g52{.texel = 6,
                      .mediump_texel = 3,
                      .load = 3,
                      .byte = 1.6,
                      .cache_bytes = 128 << 10,
                      .clock = 12,
                      .threads = 768,
                      .few_registers = 16,
                      .reads_in_wait = 1,
                      .widest = 7};
  constexpr Pipes g57{.texel = 4,
                      .mediump_texel = 2,
                      .load = 2,
                      .byte = 1.5,
                      .cache_bytes = 256 << 10,
                      .clock = 16,
                      .threads = 1024,
                      .few_registers = 16,
                      .reads_in_wait = 1.5,
                      .widest = 7,
                      .multiplies_apart = true};
  Prices prices = gpu_prices;
  const bool is_valhall = family == Family::mali_valhall;
  prices.pipes = is_valhall ? g57 : g52;
  prices.pass = is_valhall ? 760000 : 480000;
  prices.draw = prices.pass / 7;
  prices.fetch = is_valhall ? 1.75 : 1;
  prices.mediump_fetch = is_valhall ? 0.7 : 1.1;
  prices.misaligned = is_valhall ? 1 : 0.75;
  prices.uniform = prices.divergent_uniform = is_valhall ? 0.5 : 0.6;
  prices.step = is_valhall ? 5 : 3;
  prices.fewest_fragments = 1024;
  prices.fenced_registers = 52;
  prices.converts_bytes = true;
  prices.widening = 1.5;
  prices.fp16_multiply_add = 0.6;
  prices.longest_job = family == Family::mali_early || may_be_any ? 1.3e8 : is_valhall ? 5e8 : 3e8;
  // Its hardware cannot blend floats. A driver that offers to runs a second shader for it, which never pays.
  prices.blend = 1e6;
  prices.most_target_bits = family == Family::mali_early ? 128 : may_be_any ? 256 : 512;
  prices.uniform_block_bytes = family == Family::mali_early ? 16384 : 65536;
  return prices;
}

Prices adreno_prices(int model) {
  Prices prices = gpu_prices;
  prices.longest_job = model >= 600 ? 1e9 : 2.5e8;
  prices.pipes = {.texel = 8,
                  .mediump_texel = 8,
                  .load = 2,
                  .byte = 4.5,
                  .cache_bytes = 128 << 10,
                  .clock = 128,
                  .threads = 2048,
                  .few_registers = 24,
                  .many_registers = 54,
                  .reads_in_wait = 10,
                  .widest = 3};
  prices.pass = 4.5e6;
  prices.draw = prices.pass / 5;
  prices.held_byte = 2;
  prices.fp16_multiply_add = 1;  // Mesa's compiler spends on conversions what fp16 saves.
  prices.widening = 14;          // Its compiler spells out unpackHalf2x16().
  prices.fetch = 2;
  prices.uniform = 0.5;
  prices.divergent_uniform = 1;
  prices.fewest_fragments = 1024;
  prices.most_target_bits = model >= 600 ? 1024 : 512;
  prices.uniform_block_bytes = model >= 600 ? 65536 : 16384;
  prices.registers = 70;
  prices.step = 4;
  return prices;
}

// It takes two instructions for a multiply-add, so all else is cheaper in that unit.
Prices videocore_prices() {
  Prices prices = gpu_prices;
  prices.fetch = 1.25;
  prices.misaligned = 0.5;
  prices.fp16_multiply_add = 1;
  prices.widening = 0;
  prices.uniform = 0.5;
  prices.divergent_uniform = 0.6;
  prices.step = 3;
  prices.position = 3;
  prices.target = 3;
  prices.fragment = 5;
  prices.pass = prices.draw = 125000;
  prices.longest_job = 2e8;
  prices.held_byte = 0.25;
  prices.pipes = {.texel = 2, .mediump_texel = 2, .byte = 0.5};
  prices.fewest_fragments = 256;
  prices.registers = 65;
  prices.starts_products_early = true;
  prices.uniform_block_bytes = 65536;
  return prices;
}

// These two are from their makers' limits and peak rates. Metal allows 256 bits of targets up to the A10, and 512 after
// it. Direct3D 11 guarantees eight targets of 128 bits, and constant buffers of 64 KiB. Such a GPU does four to eight
// multiply-adds for each fetch. That runs beside the arithmetic, so it costs its instruction and about a third of its
// time in the texture unit. A draw takes the CPU as long as anywhere, in which time the GPU does millions.
Prices apple_prices(Family family) {
  Prices prices = gpu_prices;
  prices.fetch = 2.25;
  prices.pass = prices.draw = 4e6;
  prices.pipes.byte = 3;
  prices.longest_job = 2e9;
  prices.fewest_fragments = 4096;
  prices.registers = 68;
  prices.most_target_bits = family == Family::apple_m ? 512 : 256;
  prices.uniform_block_bytes = 65536;
  return prices;
}

Prices desktop_prices() {
  Prices prices = gpu_prices;
  prices.fp16_multiply_add = 1;
  prices.fetch = 3;
  prices.pass = prices.draw = 8e6;
  prices.pipes.byte = 3;
  prices.longest_job = 2e9;
  prices.fewest_fragments = 16384;
  prices.registers = 68;
  prices.most_target_bits = 1024;
  prices.uniform_block_bytes = 65536;
  return prices;
}

}  // namespace

// It is worth a pass, and more where the driver takes long over a loop of 200 multiply-adds.
double price_of_program(const Prices& prices) { return prices.pass + 200 * prices.compile; }

Prices prices_of(std::string_view renderer, int mesa_release) {
  const Family family = family_of(renderer);
  switch (family) {
    case Family::llvmpipe:
      return mesa_release >= 26 ? recent_llvmpipe_prices() : llvmpipe_prices;
    case Family::swiftshader:
      return swiftshader_prices();
    case Family::mali_early:
    case Family::mali_bifrost:
    case Family::mali_valhall:
      return mali_prices(family, is_stand_in(renderer));
    case Family::adreno:
      return adreno_prices(adreno_model(renderer));
    case Family::videocore:
      return videocore_prices();
    case Family::apple:
    case Family::apple_m:
      return apple_prices(family);
    case Family::desktop:
      return desktop_prices();
    default:
      return gpu_prices;
  }
}

}  // namespace texelnet
