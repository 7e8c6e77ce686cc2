#include "ir/glsl_text.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

#include "core/half.hpp"

namespace texelnet::ir {

Binding::Binding(const std::vector<Index>& list) : is_list(true) {
  for (Index number : list) items.push_back(text(number));
}

std::string literal(float value) {
  if (!std::isfinite(value)) return text("tn_not_finite(", same_bits<std::uint32_t>(value), "u)");
  // Its digits must not be rounded up, or ANGLE takes it for an infinity.
  if (std::abs(value) == std::numeric_limits<float>::max()) return value < 0 ? "(-3.40282346e+38)" : "3.40282346e+38";
  std::array<char, 32> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%.8e", static_cast<double>(std::abs(value)));
  // The host's locale may have another decimal point.
  const std::string_view printed = buffer.data();
  const std::string digits = text(printed.substr(0, 1), ".", printed.substr(printed.find('e') - 8));
  return std::signbit(value) ? "(-" + digits + ")" : digits;
}

}  // namespace texelnet::ir
