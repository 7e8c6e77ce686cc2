#pragma once

#include <deque>
#include <vector>

#include "compiler/outline.hpp"

namespace texelnet::compiler {

// One pass, with its variant chosen.
struct Task {
  Fused fused;
  ir::Variant variant;
  ir::Packing packing;  // Of its result.
  Signature signature;

  // Of a variant's several passes, the one that multiplies has all the layer's.
  Size flops() const { return variant.last_kernel ? 0 : fused.source->traits.flops; }
};

// Every pass of a frame, in order. A variant of several passes gives a task for each.
struct Schedule {
  Schedule(const Outline& outline, const Picks& picks);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  std::vector<Task> tasks;
  std::deque<ir::Term> intermediates;  // The results of variants' earlier passes. Their ids follow the lowered terms'.
};

}  // namespace texelnet::compiler
