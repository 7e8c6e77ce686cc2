#pragma once

#include <vector>

#include "core/formulas.hpp"
#include "core/shape.hpp"

namespace texelnet {

class SizeTrace;
struct SizeExpression;

// A whole number that is either fixed, or open: a formula of the sizes that may change from frame to frame.
//
// An open one also has a value, for the frame that is being compiled. Comparing it gives the answer for that frame, and
// makes the answer a condition of the plan. So code that treats a Size as a plain number is always right, but its plan
// may hold for few sizes. To keep a size open, ask surely_equal() or most(), and leave the rest to the shader.
class Size {
 public:
  constexpr Size(Index value = 0) : usual_(value) {}  // NOLINT(google-explicit-constructor)

  bool is_open() const;
  // Its value in the frame that is being compiled. That is for estimates and messages, and adds no condition.
  Index usual() const { return usual_; }
  // The same, and the plan then holds only for this value.
  Index fixed() const { return expression_ == nullptr ? usual_ : pin(); }
  // Its bounds, in any frame for which the plan holds. most() is its capacity.
  Index least() const;
  Index most() const;
  // How a plan refers to it.
  Number number() const;

  Size& operator+=(const Size& other);
  Size& operator-=(const Size& other);
  Size& operator*=(const Size& other);

 private:
  friend class SizeTrace;
  Size(Index usual, const SizeExpression* expression) : usual_(usual), expression_(expression) {}
  Index pin() const;

  Index usual_;
  const SizeExpression* expression_ = nullptr;  // Its trace owns that.
};

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator-(const Size& a);
Size operator*(const Size& a, const Size& b);
// These round down. The divisor must be positive.
Size operator/(const Size& a, const Size& b);
Size operator%(const Size& a, const Size& b);
Size ceil_div(const Size& a, const Size& b);
Size round_up(const Size& a, const Size& b);
Size min(const Size& a, const Size& b);
Size max(const Size& a, const Size& b);
// Multiplies in float32, and truncates.
Size scaled(const Size& size, float factor);

// Each adds a condition, unless its answer is the same in every frame.
bool operator==(const Size& a, const Size& b);
bool operator<=(const Size& a, const Size& b);
inline bool operator>=(const Size& a, const Size& b) { return b <= a; }
inline bool operator<(const Size& a, const Size& b) { return !(b <= a); }
inline bool operator>(const Size& a, const Size& b) { return !(a <= b); }

// These add none, and are false where they cannot tell.
bool surely_equal(const Size& a, const Size& b);
bool surely_at_most(const Size& a, const Size& b);

// A shape, or another list, whose numbers may be open.
class Sizes : public std::vector<Size> {
 public:
  using std::vector<Size>::vector;
  Sizes() = default;
  Sizes(const Shape& shape) : vector(shape.begin(), shape.end()) {}  // NOLINT(google-explicit-constructor)

  bool is_open() const;
  // Each is that of Size.
  Shape usual() const { return each(&Size::usual); }
  Shape fixed() const { return each(&Size::fixed); }
  Shape most() const { return each(&Size::most); }
  std::vector<Number> numbers() const;

 private:
  Shape each(Index (Size::*property)() const) const;
};

bool operator==(const Sizes& a, const Sizes& b);
bool surely_equal(const Sizes& a, const Sizes& b);

// As those of a Shape.
inline int rank_of(const Sizes& shape) { return static_cast<int>(shape.size()); }
Size element_count(const Sizes& shape);
Size element_count(const Sizes& shape, int first, int last);
Sizes strides_of(const Sizes& shape);

// Whether all its axes but the last are sure to have a size of one.
bool is_one_row(const Sizes& shape);

Sizes with_rank(Sizes shape, int rank);

// The shape that both broadcast to, by NumPy's rules. Throws if there is none.
Sizes broadcast_shapes(const Sizes& a, const Sizes& b);

// Throws unless `from` broadcasts to exactly `to`.
void require_broadcast(const Sizes& from, const Sizes& to);

}  // namespace texelnet
