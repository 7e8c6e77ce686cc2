#include "ir/accessors.hpp"

#include "ir/layout.hpp"

namespace texelnet::ir {

Bindings bindings_of(const std::string& name, const std::vector<Addressing>& accessors) {
  const auto list = [&](std::string Addressing::*part) {
    std::vector<std::string> names;
    for (const Addressing& accessor : accessors) names.push_back(accessor.*part);
    return names;
  };
  return {{name + "_Address", list(&Addressing::type)},
          {name + "_channels", list(&Addressing::of_channels)},
          {name + "_row", list(&Addressing::of_row)},
          {name + "_column", list(&Addressing::of_column)},
          {name + "_at", list(&Addressing::fetch_at)}};
}

std::vector<std::string> Accessors::numbers(const Sizes& values) {
  std::vector<std::string> list;
  for (const Size value : values) list.push_back(number(value));
  return list;
}

std::string Accessors::quotient(const std::string& value, const Size& divisor) {
  return text(divisor.is_open() ? "tn_size_quotient(" : "tn_quotient(", value, ", ", number(divisor), ")");
}

std::string Accessors::remainder(const std::string& value, const Size& divisor) {
  return text(divisor.is_open() ? "tn_size_remainder(" : "tn_remainder(", value, ", ", number(divisor), ")");
}

std::vector<std::string> Accessors::axis_positions(const Sizes& shape) {
  const int rank = rank_of(shape);
  std::vector<std::string> positions;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis == channel_axis(shape)) {
      positions.emplace_back("c");
    } else if (axis == 0 || axis == rank - 1 || rank == 4) {
      positions.emplace_back(axis == 0 ? "n" : axis == rank - 1 ? "x" : "y");
    } else {
      positions.push_back(remainder(quotient("y", element_count(shape, axis + 1, rank - 1)), shape[axis]));
    }
  }
  return positions;
}

std::string Accessors::grid_arguments(const Sizes& shape) {
  const int rank = rank_of(shape);
  if (rank < 3) return rank == 0 ? "0, 0, 0, 0" : rank == 1 ? "0, at0, 0, 0" : "at0, at1, 0, 0";
  std::string y = "0";
  for (int axis = 2; axis < rank - 1; ++axis)
    y += text(" + at", axis, " * ", number(element_count(shape, axis + 1, rank - 1)));
  return text("at0, at1, ", y, ", at", rank - 1);
}

}  // namespace texelnet::ir
