#include "runtime/input_checks.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/fitting.hpp"

namespace texelnet::runtime {

void check_values(const compiler::Lowered& lowered, std::size_t input, const Tensor& values) {
  const std::string& name = lowered.graph.inputs[input].name;
  for (const auto& [allowed, code, meaning] : lowered.guards.of_inputs[input]) {
    if (const auto value = first_outside(values, allowed))
      fail(code, "the input \"", name, "\" holds ", *value, ", ", meaning);
  }
  const ir::Term* loser = lowered.nan_losers[input];
  if (loser != nullptr && is_floating(values.type()) && has_nan(values.floats())) {
    fail(ErrorCode::invalid_argument, "the input \"", name, "\" holds a NaN, which a GPU could turn into a number in ",
         lowered.label(*loser));
  }
}

bool are_safe(const compiler::Lowered& lowered, std::size_t input, const Range& bounds) {
  const std::vector<compiler::Guards::OfInput>& guards = lowered.guards.of_inputs[input];
  return std::all_of(guards.begin(), guards.end(), [&](const auto& guard) { return guard.allowed.holds(bounds); });
}

}  // namespace texelnet::runtime
