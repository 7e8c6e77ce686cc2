#include "ir/glsl_text.hpp"

#include <array>
#include <cmath>
#include <cstdio>

#include "core/half.hpp"
#include "ir/layout.hpp"

namespace texelnet::ir {

Binding::Binding(const std::vector<Index>& list) : is_list(true) {
  for (Index number : list) items.push_back(text(number));
}

std::string literal(float value) {
  if (!std::isfinite(value)) return text("tn_not_finite(", same_bits<std::uint32_t>(value), "u)");
  std::array<char, 32> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%.8e", static_cast<double>(std::abs(value)));
  // The host's locale may have another decimal point.
  const std::string_view printed = buffer.data();
  const std::string digits = text(printed.substr(0, 1), ".", printed.substr(printed.find('e') - 8));
  return std::signbit(value) ? "(-" + digits + ")" : digits;
}

std::vector<std::string> axis_positions(const Shape& shape) {
  const int rank = rank_of(shape);
  std::vector<std::string> positions;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis == channel_axis(shape)) {
      positions.emplace_back("c");
    } else if (axis == 0 || axis == rank - 1 || rank == 4) {
      positions.emplace_back(axis == 0 ? "n" : axis == rank - 1 ? "x" : "y");
    } else {
      positions.push_back(text("tn_digit(y, ", element_count(shape, axis + 1, rank - 1), ", ", shape[axis], ")"));
    }
  }
  return positions;
}

std::string grid_arguments(const Shape& shape) {
  const int rank = rank_of(shape);
  if (rank < 3) return rank == 0 ? "0, 0, 0, 0" : rank == 1 ? "0, at0, 0, 0" : "at0, at1, 0, 0";
  std::string y = "0";
  for (int axis = 2; axis < rank - 1; ++axis) y += text(" + at", axis, " * ", element_count(shape, axis + 1, rank - 1));
  return text("at0, at1, ", y, ", at", rank - 1);
}

}  // namespace texelnet::ir
