#pragma once

#include "core/shape.hpp"
#include "device/family.hpp"

namespace texelnet {

// The parts of a GPU that work beside its arithmetic. Each price is a time, in multiply-adds of a vec4 on the whole
// GPU. It is 0 where we do not know it.
struct Pipes {
  double texel = 0;                // In the texture unit, for up to 64 bits. A wider texel takes twice as long.
  double mediump_texel = 0;        // The same through a mediump sampler.
  double load = 0;                 // Of one vec4 from a uniform block.
  double byte = 0;                 // To or from memory.
  double cache_bytes = 0;          // A larger input comes from memory again for each sweep over it.
  double clock = 0;                // One cycle.
  double threads = 0;              // That it runs at once.
  Index few_registers = 0;         // A shader that needs no more than these has twice the threads.
  Index many_registers = 1 << 20;  // One that needs more than these has half.
  double reads_in_wait = 1;        // How many fetches and loads of one step a thread waits for together.
  double widest = 1;               // The family's largest GPU has this many times the cores.
  bool multiplies_apart = false;   // Its multiply-adds have a pipe to themselves.
};

// What things cost a device, for the planner to compare ways of doing the same work.
struct Prices {
  // For one fragment, counted in multiply-adds of a vec4.
  double fp16_multiply_add;  // With fp16 arithmetic.
  double fetch;              // Issuing one, with its address.
  double mediump_fetch;      // On top of that, for widening what a mediump sampler gives.
  double misaligned;         // On top of that, in a loop, where the texture layer is not a constant.
  double unpack;             // Of the two slices in a texel of fp16 pairs.
  double uniform;            // Loading one vec4 from a uniform block, where all of a draw's fragments load the same.
  double divergent_uniform;  // The same where they do not.
  double step;               // One turn of an inner loop.
  double sum;                // Carrying one vec4 from one turn to the next, where that goes through memory.
  double position;           // One turn of a convolution's outer loop.
  double target;             // Writing one render target.
  double blend;              // Adding to one render target, on top of writing it.
  double fragment;           // Starting the fragment and finding its position.

  // In the same unit, but paid once.
  double pass;
  double draw;
  double held_byte;  // What it is worth to keep one byte less of weights.
  double compile;    // Of one multiply-add in a loop's body, spread over the frames that should repay it.

  // The most work between two flushes. A watchdog resets a GPU whose job takes half a second, so this is about a tenth
  // of a second on the family's slowest member.
  double longest_job;

  Index shaded_square;         // Fragments are shaded in whole squares of this side.
  Index fewest_fragments;      // Fewer leave the device idle. With a clock, the pipes say that more exactly.
  Index longest_step;          // More multiply-adds in one turn of a loop spill registers, or take too long to compile.
  Index registers;             // A loop that keeps more floats alive spills some of them to memory.
  Index fenced_registers;      // The same where fences keep the compiler from reordering. 0 if they are no help.
  bool starts_products_early;  // Its compiler multiplies long before it adds, which takes registers.
  bool converts_bytes;         // One instruction makes a float of any byte of a word.
  double widening;             // Making floats of a vec4 of halves, from a uniform block.
  int most_target_bits;        // More for each fragment would not fit in a tiled GPU's memory on the chip.
  int uniform_block_bytes;     // A larger block would be slower to read.

  // For arranging a tensor in a texture, counted in fragments.
  Index page;           // Switching to another framebuffer.
  Index page_square;    // A page is drawn in whole squares of this side.
  int thread_square;    // Each square of this side goes to one thread, so the last keeps the other threads waiting.
  Index wrap_fraction;  // A wrapped tensor takes longer to read by one part in this many.

  Pipes pipes = {};
};

// What it is worth, in each frame, to compile one program less.
double price_of_program(const Prices& prices);

// `mesa_release` is 0 if the driver is not Mesa.
Prices prices_of(std::string_view renderer, int mesa_release);

}  // namespace texelnet
