#include "layers/bounds_rules.hpp"

#include <cmath>
#include <functional>

#include "core/shape.hpp"

// NOLINTBEGIN(misc-unused-parameters,readability-named-parameter): each rule has the same three.
namespace texelnet::layers::bounds {
namespace {

float whole_if_both(const Bounds& a, const Bounds& b) { return a.is_whole() && b.is_whole() ? 1 : 0; }

// For a function that only rises or only falls along each operand.
template <class Function>
Range at_corners(const Range& a, const Range& b, const Function& function) {
  Range range{function(a.lowest, b.lowest), function(a.lowest, b.lowest)};
  for (const double x : {a.lowest, a.highest}) {
    for (const double y : {b.lowest, b.highest}) {
      const double value = function(x, y);
      if (std::isnan(value)) return {};
      range = {std::min(range.lowest, value), std::max(range.highest, value)};
    }
  }
  return range;
}

// The largest size of a rest, where `b` is the size of the divisor.
double below(double b, float step) { return step == 1 ? std::max(b - 1, 0.0) : b; }

}  // namespace

Bounds sum(const Bounds& a, const Bounds& b, const Bounds&) {
  return {at_corners(a, b, std::plus()), whole_if_both(a, b)};
}

Bounds difference(const Bounds& a, const Bounds& b, const Bounds&) { return sum(a, negated(b)); }

Bounds product(const Bounds& a, const Bounds& b, const Bounds&) {
  const Range range = at_corners(a, b, std::multiplies());
  // Whole numbers times one scale are quantised numbers.
  const auto is_scale = [](const Bounds& factor) { return factor.lowest == factor.highest && !factor.is_whole(); };
  if (a.is_whole() && is_scale(b)) return {range, static_cast<float>(b.largest_size())};
  if (b.is_whole() && is_scale(a)) return {range, static_cast<float>(a.largest_size())};
  return {range, whole_if_both(a, b)};
}

Bounds quotient(const Bounds& a, const Bounds& b, const Bounds&) {
  if (b.holds({0, 0})) return {};
  return {at_corners(a, b, std::divides())};
}

// A frame fails if it divides by zero, or divides an integer that is too large.
Bounds whole_quotient(const Bounds& a, const Bounds& b, const Bounds&) {
  const Bounds exact = clipped(a, Bounds::of(-float{max_exact_integer}), Bounds::of(float{max_exact_integer}));
  if (b.lowest >= 0) return truncated(quotient(exact, greatest(b, Bounds::of(1.0F))));
  return truncated(exact.joined(negated(exact)));
}

Bounds truncated_rest(const Bounds& a, const Bounds& b, const Bounds&) {
  const float step = whole_if_both(a, b);
  const Bounds times = truncated(quotient(a, b));
  if (step == 1 && times.lowest == times.highest && b.lowest == b.highest) return difference(a, product(times, b));
  const double size = below(b.largest_size(), step);
  return {{std::clamp(a.lowest, -size, 0.0), std::clamp(a.highest, 0.0, size)}, step};
}

Bounds floored_rest(const Bounds& a, const Bounds& b, const Bounds&) {
  if (a.lowest >= 0 && b.lowest >= 0) return truncated_rest(a, b);
  const float step = whole_if_both(a, b);
  return {{-below(std::max(-b.lowest, 0.0), step), below(std::max(b.highest, 0.0), step)}, step};
}

Bounds least(const Bounds& a, const Bounds& b, const Bounds&) { return negated(greatest(negated(a), negated(b))); }

Bounds greatest(const Bounds& a, const Bounds& b, const Bounds&) {
  if (a.lowest >= b.highest) return a;
  return {{std::max(a.lowest, b.lowest), std::max(a.highest, b.highest)}, a.joined(b).step};
}

Bounds clipped(const Bounds& a, const Bounds& b, const Bounds& c) { return least(greatest(a, b), c); }

Bounds selected(const Bounds&, const Bounds& b, const Bounds& c) { return b.joined(c); }

Bounds negated(const Bounds& a, const Bounds&, const Bounds&) { return {{-a.highest, -a.lowest}, a.step}; }

Bounds absolute(const Bounds& a, const Bounds&, const Bounds&) {
  return {{std::max({a.lowest, -a.highest, 0.0}), a.largest_size()}, a.step};
}

Bounds rectified(const Bounds& a, const Bounds&, const Bounds&) { return greatest(a, Bounds::of(0.0F)); }

Bounds floored(const Bounds& a, const Bounds&, const Bounds&) {
  return Bounds::whole(std::floor(a.lowest), std::floor(a.highest));
}

Bounds ceiled(const Bounds& a, const Bounds&, const Bounds&) { return negated(floored(negated(a))); }

Bounds rounded(const Bounds& a, const Bounds&, const Bounds&) {
  return Bounds::whole(std::nearbyint(a.lowest), std::nearbyint(a.highest));
}

Bounds truncated(const Bounds& a, const Bounds&, const Bounds&) {
  return Bounds::whole(std::trunc(a.lowest), std::trunc(a.highest));
}

Bounds sign(const Bounds& a, const Bounds&, const Bounds&) { return Bounds::whole(a.lowest < 0 ? -1 : 0, 1); }

Bounds fraction(const Bounds&, const Bounds&, const Bounds&) { return {{0, 1}}; }

Bounds signed_fraction(const Bounds&, const Bounds&, const Bounds&) { return {{-1, 1}}; }

}  // namespace texelnet::layers::bounds
// NOLINTEND(misc-unused-parameters,readability-named-parameter)
