#include "player/checks.hpp"

#include <algorithm>
#include <utility>

#include "core/data_type.hpp"
#include "core/fitting.hpp"
#include "core/text.hpp"

namespace texelnet::player {

void check_values(const plan::Port& input, const Tensor& values) {
  for (const auto& [allowed, code, meaning] : input.checks) {
    if (const auto value = first_outside(values, allowed))
      fail(code, "the input \"", input.name, "\" holds ", *value, ", ", meaning);
  }
  if (!input.nan_loser.empty() && is_floating(values.type()) && has_nan(values.cast(DataType::float32).floats())) {
    fail(ErrorCode::invalid_argument, "the input \"", input.name,
         "\" holds a NaN, which a GPU could turn into a number in ", input.nan_loser);
  }
}

bool are_safe(const plan::Port& input, const Range& bounds) {
  return std::all_of(input.checks.begin(), input.checks.end(),
                     [&](const plan::InputCheck& check) { return check.allowed.holds(bounds); });
}

void Checks::judge() {
  for (const auto& [readback, port, failures] : std::exchange(readings_, {})) {
    const Tensor values = readback.finish_floats();
    if (failures == nullptr) check_values(*port->port, values);
    // The first is the cause, and the others may follow from it.
    for (std::size_t i = 0; failures != nullptr && i < values.size(); ++i) {
      if (values.floats()[i] != 0) fail((*failures)[i].code, (*failures)[i].message);
    }
  }
}

}  // namespace texelnet::player
