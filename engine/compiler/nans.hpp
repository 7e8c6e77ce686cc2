#pragma once

#include <vector>

#include "compiler/lower.hpp"

namespace texelnet::compiler {

// A GPU need not treat a NaN as a CPU does: its max() drops one, for a start. So a NaN in an input may only be moved,
// added, multiplied, compared, sorted or replaced. For each input, this gives a term that would do more with one, or
// null.
std::vector<const ir::Term*> terms_that_lose_nans(const Lowered& lowered);

}  // namespace texelnet::compiler
