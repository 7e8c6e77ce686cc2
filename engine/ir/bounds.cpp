#include "ir/bounds.hpp"

#include <cmath>

#include "core/data_type.hpp"
#include "core/elements.hpp"

namespace texelnet::ir {
namespace {

// A larger table is not worth reading, unless it holds wide integers, which may need a check.
constexpr std::size_t most_read_for_bounds = 1 << 16;

bool is_only_zero(const Bounds& bounds) { return bounds.lowest == 0 && bounds.highest == 0; }

}  // namespace

Bounds Bounds::of(float value) {
  if (!std::isfinite(value)) return {};
  return {{value, value}, value == std::trunc(value) ? 1.0F : 0.0F};
}

Bounds Bounds::of(DataType type) { return {range_of(type), is_floating(type) ? 0.0F : 1.0F}; }

Bounds Bounds::of(const Tensor& constant) {
  const bool is_large = constant.size() > most_read_for_bounds && !is_wide_integer(constant.type());
  if (constant.size() == 0 || is_large) return of(constant.type());
  const FloatReader values(constant);
  Bounds all = of(values[0]);
  for (Index i = 1; i < std::ssize(constant); ++i) all = all.joined(of(values[i]));
  return all;
}

Bounds Bounds::joined(const Bounds& other) const {
  const Range both{std::min(lowest, other.lowest), std::max(highest, other.highest)};
  if (is_only_zero(*this)) return {both, other.step};
  return {both, step == other.step || is_only_zero(other) ? step : 0};
}

Bounds Bounds::summed(std::int64_t count) const {
  const auto times = static_cast<double>(count);
  return {{std::min(lowest, 0.0) * times, std::max(highest, 0.0) * times}, is_whole() ? 1.0F : 0.0F};
}

}  // namespace texelnet::ir
