#pragma once

#include "ir/terms.hpp"

namespace texelnet::compiler {

// Whether a closer look than its term's bounds shows that a check can never fail.
bool is_sure_to_hold(const ir::Check& check);

}  // namespace texelnet::compiler
