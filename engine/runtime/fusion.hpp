#pragma once

#include <vector>

#include "glsl/terms.hpp"

namespace texelnet::runtime {

// One pass. It computes `source`, and stores `result`: the same term, or a pointwise function of it.
struct Fused {
  glsl::Term* source;
  glsl::Term* result;
  std::vector<const glsl::Term*> pending;  // The terms that it evaluates on the way.
  std::vector<const glsl::Term*> reads;    // The stored terms that it fetches.
  bool is_read = false;                    // Another pass fetches its result.

  // Whether the result may be summed over several draws.
  bool is_additive() const;
};

// Settles which terms are stored, and returns the passes in order. Null outputs are skipped.
std::vector<Fused> fuse(glsl::Terms& terms, const std::vector<glsl::Term*>& outputs);

}  // namespace texelnet::runtime
