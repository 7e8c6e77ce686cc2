#pragma once

#include "core/size.hpp"
#include "core/text.hpp"

namespace texelnet::layers {

using SizeFunction = Size (*)(Size a, Size b, Size c);

// The pointwise functions that shapes are computed with. A truth is 0 or 1, and is a formula rather than a condition,
// so that it costs no new plan unless a branch reads it.
namespace of_sizes {

// NOLINTBEGIN(readability-named-parameter): each has the same three.
inline Size negated(Size a, Size, Size) { return -a; }
inline Size absolute(Size a, Size = 0, Size = 0) { return max(a, -a); }
inline Size sum(Size a, Size b, Size) { return a + b; }
inline Size difference(Size a, Size b, Size) { return a - b; }
inline Size product(Size a, Size b, Size) { return a * b; }
inline Size least(Size a, Size b, Size) { return min(a, b); }
inline Size greatest(Size a, Size b, Size) { return max(a, b); }
inline Size clipped(Size a, Size b, Size c) { return min(max(a, b), c); }

inline Size is_less(Size a, Size b, Size = 0) { return clipped(b - a, 0, 1); }
inline Size is_at_most(Size a, Size b, Size) { return is_less(a, b + 1); }
inline Size is_greater(Size a, Size b, Size) { return is_less(b, a); }
inline Size is_at_least(Size a, Size b, Size) { return is_less(b, a + 1); }
inline Size is_equal(Size a, Size b, Size) { return surely_equal(a, b) ? 1 : 1 - min(absolute(a - b), 1); }
inline Size is_false(Size a, Size, Size) { return 1 - a; }
inline Size differs(Size a, Size b, Size) { return absolute(a - b); }
inline Size selected(Size a, Size b, Size c) { return c + a * (b - c); }

inline Size truncated_quotient(Size a, Size b, Size = 0) {
  require(b != 0, "an integer is divided by zero");
  if (b < 0) return -truncated_quotient(a, -b);
  return a >= 0 ? a / b : -(-a / b);
}

inline Size floored_rest(Size a, Size b, Size = 0) {
  require(b != 0, "an integer is divided by zero");
  return b > 0 ? a % b : -(-a % -b);
}

inline Size truncated_rest(Size a, Size b, Size) {
  return a >= 0 ? floored_rest(a, absolute(b)) : -floored_rest(-a, absolute(b));
}
// NOLINTEND(readability-named-parameter)

}  // namespace of_sizes
}  // namespace texelnet::layers
