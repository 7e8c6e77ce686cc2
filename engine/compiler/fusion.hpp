#pragma once

#include <functional>
#include <vector>

#include "compiler/lower.hpp"

namespace texelnet::compiler {

// The terms of one pass. It computes `source`, and stores `result`: the same term, or a pointwise function of it.
struct Fused {
  using IsStored = std::function<bool(const ir::Term&)>;

  // Finds the rest from those. `operands` are what the source reads, which are nearly always its own.
  static Fused of(const ir::Term& source, std::vector<const ir::Term*> operands, const ir::Term& result,
                  const IsStored& is_stored);

  // Whether the result may be summed over several draws.
  bool is_additive() const;

  // Whether one shader can bind all its textures, and is not too long.
  bool fits_in_a_shader() const;

  const ir::Term* source;
  std::vector<const ir::Term*> operands;
  const ir::Term* result;
  std::vector<const ir::Term*> pending = {};  // The terms that it evaluates on the way.
  std::vector<const ir::Term*> reads = {};    // The stored terms that it fetches.
};

// A term is either stored in a texture or pending, which means that its readers evaluate it as they fetch.
// That one rule gives every fusion.
struct Fusion {
  ir::PerTerm<bool> is_stored;
  ir::PerTerm<bool> is_read;                        // By a pass, as opposed to only leaving the network.
  std::vector<Fused> passes;                        // In order.
  ir::PerTerm<bool> is_absorbed{is_stored.size()};  // It would be stored, if its pass were larger.
};

Fusion fuse(const Lowered& lowered, const DeviceProfile& device, const Settings& settings);

}  // namespace texelnet::compiler
