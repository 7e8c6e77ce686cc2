#pragma once

#include "compiler/fusion.hpp"

namespace texelnet::compiler {

// What it takes to get one slice of a term, with all that is pending in it.
struct Effort {
  double fetches = 0;
  double operations = 0;
  bool runs_kernel = false;
};

Effort effort_of(const ir::Term& term, const ir::PerTerm<bool>& is_stored);

// The same for what a pass does with its kernel's result, or for all of a pass that has none.
Effort effort_of_ending(const Fused& pass, const ir::PerTerm<bool>& is_stored);

// Lets a pass take over one before it, where computing that result in each fetch costs less than a pass of its own.
// `has_one_reader` marks the terms that are fetched in just one place.
void absorb_small_passes(Fusion& fusion, const ir::PerTerm<bool>& has_one_reader, const Prices& prices);

}  // namespace texelnet::compiler
