#pragma once

#include <string_view>

namespace texelnet {

// What we do differently for the faults of some drivers. docs/devices.md gives the source of each, and lists the faults
// that are avoided on every driver and so need no flag.
struct Workarounds {
  // ANGLE clears every layer of an array texture when one is invalidated.
  // Adreno 4xx cannot invalidate safely at all.
  bool never_invalidate = false;

  // On Adreno and Mali-G, timer queries give the CPU's time, or corrupt memory.
  bool avoid_timer_queries = false;

  // Adreno can stall or reset on a long frame that reaches it all at once.
  bool flush_often = false;

  // PowerVR Rogue's program binaries are unsafe.
  bool avoid_program_binaries = false;

  // PowerVR before driver 26.2 fails to upload a whole image from a pixel buffer.
  bool upload_last_row_apart = false;

  // SwiftShader shifts the bits of one lane at a time, so multiplying is faster.
  bool avoid_vector_shifts = false;

  // Adds those that a renderer of this name needs.
  void add_for(std::string_view renderer);
};

}  // namespace texelnet
