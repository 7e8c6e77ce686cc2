#pragma once

#include <vector>

#include "core/settings.hpp"
#include "runtime/fusion.hpp"

namespace texelnet::runtime {

// How a term is stored if its pass neither blends nor packs pairs.
Storage plain_storage(const glsl::Term& term, const Capabilities& device, const Settings& settings);

// Picks the pass's variant, and with it the grid, storage and block of its result.
// The terms that it reads must have theirs.
glsl::Variant choose_variant(const Fused& pass, bool is_output, const Capabilities& device, const Settings& settings);

}  // namespace texelnet::runtime
