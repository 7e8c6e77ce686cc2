#pragma once

#include <cmath>

#include "core/range.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::ir {

// What is known of a term's values, whatever the inputs. It lets the compiler leave out a check, or store fewer bits.
struct Bounds : Range {
  // Halves hold every whole number up to this.
  static constexpr double most_steps_in_halves = 2048;

  static Bounds whole(double lowest, double highest) { return {{lowest, highest}, 1}; }
  static Bounds positions(std::int64_t count) { return whole(0, static_cast<double>(count - 1)); }
  static Bounds of(float value);
  static Bounds of(DataType type);
  static Bounds of(const Tensor& constant);

  bool is_whole() const { return step == 1; }

  // Whether a half can count the steps, as for quantised numbers and truth values.
  bool fits_halves() const { return std::isnormal(step) && largest_size() < (most_steps_in_halves + 0.5) * step; }

  // Of values that keep to either.
  Bounds joined(const Bounds& other) const;

  // Of a sum of up to `count` such values, and so of all its partial sums.
  Bounds summed(std::int64_t count) const;

  float step = 0;  // If it is set, each value is a whole number times this.
};

// The bounds of a pointwise term, from those of its operands.
using BoundsRule = Bounds (*)(const Bounds& a, const Bounds& b, const Bounds& c);

}  // namespace texelnet::ir
