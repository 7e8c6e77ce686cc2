#include "backends/comparison.hpp"

#include <cmath>
#include <limits>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/half.hpp"
#include "core/text.hpp"

namespace texelnet::backends {
namespace {

// Relative L2 errors. Rounding piles up through a network, so these are well above what one layer adds.
constexpr double half_tolerance = 5e-2;
constexpr double single_tolerance = 1e-3;

// Some drivers store an infinity as the largest half.
bool matches_special(float actual, float expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  return expected > 0 ? actual >= max_half : actual <= -max_half;
}

}  // namespace

double relative_error(const Tensor& actual, const Tensor& expected, double negligible) {
  const FloatReader got(actual);
  const FloatReader wanted(expected);
  double error = 0;
  double size = negligible * negligible * static_cast<double>(expected.size() + 1);
  for (Index i = 0; i < static_cast<Index>(expected.size()); ++i) {
    const bool is_ordinary = std::abs(wanted[i]) < least_infinite;
    if (is_ordinary ? !std::isfinite(got[i]) : !matches_special(got[i], wanted[i])) {
      return std::numeric_limits<double>::infinity();
    }
    if (!is_ordinary) continue;
    error += std::pow(double{got[i]} - wanted[i], 2);
    size += std::pow(wanted[i], 2);
  }
  return std::sqrt(error / size);
}

Index differing_integers(const Tensor& actual, const Tensor& expected) {
  const std::vector<Index> got = integers_of(actual.cast(expected.type()));
  const std::vector<Index> wanted = integers_of(expected);
  Index count = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) count += got[i] != wanted[i] ? 1 : 0;
  return count;
}

std::optional<std::string> departure(const Tensor& actual, const Tensor& expected, Precision precision) {
  if (!is_floating(expected.type())) {
    const Index count = differing_integers(actual, expected);
    if (count == 0) return std::nullopt;
    return text("departs from the CPU reference in ", count, " of its ", expected.size(), " integers");
  }
  const double error = relative_error(actual, expected, 1e-6);
  if (error <= (precision == Precision::fp32 ? single_tolerance : half_tolerance)) return std::nullopt;
  if (std::isinf(error)) return "departs from the CPU reference: one has an infinity or NaN that the other has not";
  return text("departs from the CPU reference by a relative error of ", error);
}

}  // namespace texelnet::backends
