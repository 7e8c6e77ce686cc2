#include "core/size.hpp"

#include <algorithm>

#include "core/half.hpp"
#include "core/size_trace.hpp"
#include "core/text.hpp"

namespace texelnet {

using Operation = Formulas::Operation;

bool Size::is_open() const { return SizeTrace::is_open(*this); }
Index Size::least() const {
  return is_open() ? static_cast<Index>(std::max(SizeTrace::range(*this).lowest, -0x1p62)) : usual_;
}
Index Size::most() const { return is_open() ? SizeTrace::capacity(*this) : usual_; }
Number Size::number() const { return SizeTrace::number(*this); }

Index Size::pin() const {
  SizeTrace::equal(*this, usual_);
  return usual_;
}

Size& Size::operator+=(const Size& other) { return *this = *this + other; }
Size& Size::operator-=(const Size& other) { return *this = *this - other; }
Size& Size::operator*=(const Size& other) { return *this = *this * other; }

Size operator+(const Size& a, const Size& b) { return SizeTrace::apply(Operation::sum, a, b); }
Size operator-(const Size& a, const Size& b) { return a + -b; }
Size operator-(const Size& a) { return a * -1; }
Size operator*(const Size& a, const Size& b) { return SizeTrace::apply(Operation::product, a, b); }
Size operator/(const Size& a, const Size& b) { return SizeTrace::apply(Operation::quotient, a, b); }
Size operator%(const Size& a, const Size& b) { return SizeTrace::apply(Operation::rest, a, b); }
Size ceil_div(const Size& a, const Size& b) { return (a + b - 1) / b; }
Size round_up(const Size& a, const Size& b) { return ceil_div(a, b) * b; }
Size min(const Size& a, const Size& b) { return SizeTrace::apply(Operation::least, a, b); }
Size max(const Size& a, const Size& b) { return SizeTrace::apply(Operation::greatest, a, b); }
Size scaled(const Size& size, float factor) {
  return SizeTrace::apply(Operation::scaled, size, same_bits<std::int32_t>(factor));
}

bool operator==(const Size& a, const Size& b) { return SizeTrace::equal(a, b); }
bool operator<=(const Size& a, const Size& b) { return SizeTrace::at_most(a, b); }
bool surely_equal(const Size& a, const Size& b) { return SizeTrace::surely_equal(a, b); }

bool surely_at_most(const Size& a, const Size& b) {
  return a.usual() <= b.usual() && ((!a.is_open() && !b.is_open()) || SizeTrace::range(b - a).lowest >= 0);
}

bool Sizes::is_open() const {
  return std::any_of(begin(), end(), [](const Size& size) { return size.is_open(); });
}

Shape Sizes::each(Index (Size::*property)() const) const {
  Shape shape;
  shape.reserve(size());
  for (const Size& one : *this) shape.push_back((one.*property)());
  return shape;
}

std::vector<Number> Sizes::numbers() const {
  std::vector<Number> list;
  for (const Size& one : *this) list.push_back(one.number());
  return list;
}

bool operator==(const Sizes& a, const Sizes& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

bool surely_equal(const Sizes& a, const Sizes& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), SizeTrace::surely_equal);
}

Size element_count(const Sizes& shape) { return element_count(shape, 0, rank_of(shape)); }

Size element_count(const Sizes& shape, int first, int last) {
  const Index usual = element_count(shape.usual(), first, last);
  if (!shape.is_open()) return usual;
  return std::accumulate(shape.begin() + first, shape.begin() + last, Size(1), std::multiplies());
}

bool is_one_row(const Sizes& shape) {
  return shape.empty() || surely_equal(element_count(shape, 0, rank_of(shape) - 1), 1);
}

Sizes strides_of(const Sizes& shape) {
  Sizes strides(shape.size(), 1);
  for (int axis = rank_of(shape) - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Sizes with_rank(Sizes shape, int rank) {
  if (rank > rank_of(shape)) shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Sizes broadcast_shapes(const Sizes& a, const Sizes& b) {
  Sizes result = with_rank(a, rank_of(b));
  const Sizes others = with_rank(b, rank_of(a));
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    Size& size = result[axis];
    const Size other = others[axis];
    if (surely_equal(other, 1)) continue;
    // An open size that happens to be 1 is taken to repeat only where it has to.
    if (surely_equal(size, 1) || (size.usual() == 1 && other.usual() != 1 && size == 1)) {
      size = other;
    } else if (size.usual() == other.usual() && size == other) {
      size = SizeTrace::simpler(size, other);
    } else {
      require(other == 1, "the shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return result;
}

void require_broadcast(const Sizes& from, const Sizes& to) {
  require(broadcast_shapes(from, to) == to, "the shape ", from, " does not broadcast to ", to);
}

}  // namespace texelnet
