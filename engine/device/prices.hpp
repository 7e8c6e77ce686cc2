#pragma once

#include "core/shape.hpp"
#include "device/family.hpp"

namespace texelnet {

// What things cost a device, for the planner to compare ways of doing the same work.
struct Prices {
  // For one fragment, counted in multiply-adds of a vec4.
  double fp16_multiply_add;  // With fp16 arithmetic.
  double fetch;              // Of one texel.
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
  double draw;
  double weight_byte;  // Bringing one byte of weights from memory.
  double compile;      // Of one multiply-add in a loop's body, spread over the frames that should repay it.

  // The most work between two flushes. A watchdog resets a GPU whose job takes half a second, so this is about a tenth
  // of a second on the family's slowest member.
  double longest_job;

  Index shaded_square;         // Fragments are shaded in whole squares of this side.
  Index fewest_fragments;      // Fewer leave the device idle.
  Index longest_step;          // More multiply-adds in one turn of a loop spill registers, or take too long to compile.
  Index registers;             // A loop that keeps more floats alive spills some of them to memory.
  Index fenced_registers;      // The same where fences keep the compiler from reordering. 0 if they are no help.
  bool starts_products_early;  // Its compiler multiplies long before it adds, which takes registers.
  bool reads_halves;           // Its instructions can use two halves in one word, with nothing spent on unpacking them.
  int most_target_bits;        // More for each fragment would not fit in a tiled GPU's memory on the chip.
  int uniform_block_bytes;     // A larger block would be slower to read.

  // For arranging a tensor in a texture, counted in fragments.
  Index page;           // Switching to another framebuffer.
  Index page_square;    // A page is drawn in whole squares of this side.
  int thread_square;    // Each square of this side goes to one thread, so the last keeps the other threads waiting.
  Index wrap_fraction;  // A wrapped tensor takes longer to read by one part in this many.
};

// `mesa_release` is 0 if the driver is not Mesa.
Prices prices_of(std::string_view renderer, int mesa_release);

}  // namespace texelnet
