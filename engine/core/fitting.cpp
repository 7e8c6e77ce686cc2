#include "core/fitting.hpp"

#include <cmath>
#include <limits>

#include "core/data_type.hpp"
#include "core/element_types.hpp"
#include "core/elements.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

struct Acceptance {
  Range range;
  bool is_whole;  // Otherwise it takes infinities and NaN, whatever the range.

  bool takes(double value) const {
    if (!is_whole && !std::isfinite(value)) return true;
    return value >= range.lowest && value <= range.highest && (!is_whole || value == std::trunc(value));
  }
};

std::optional<std::string> first_refused(const Tensor& tensor, const Acceptance& fit) {
  const std::byte* packed = detail::TensorAccess::packed(tensor).data();
  const auto read = with_element_type(tensor.type(), [](auto zero) {
    return +[](const std::byte* bytes, std::size_t i) {
      return static_cast<double>(number_at<decltype(zero)>(bytes, i));
    };
  });
  for (std::size_t i = 0, count = tensor.size(); i < count; ++i) {
    const double value = read(packed, i);
    if (fit.takes(value)) continue;
    return value == std::trunc(value) && std::abs(value) < 0x1p63 ? text(static_cast<Index>(value)) : text(value);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> first_outside(const Tensor& tensor, const Range& range) {
  return first_refused(tensor, {range, true});
}

std::optional<std::string> first_unfit(const Tensor& tensor, DataType type) {
  if (tensor.type() == type) return std::nullopt;
  if (!is_floating(type)) return first_outside(tensor, range_of(type));
  if (type != DataType::float16 && tensor.type() != DataType::float64) return std::nullopt;
  // Up to here, it rounds to the largest half.
  const double largest = type == DataType::float16 ? max_half + 15.999 : std::numeric_limits<float>::max();
  return first_refused(tensor, {{-largest, largest}, false});
}

// With no early exit, the loop vectorises.
bool has_nan(std::span<const float> values) {
  std::uint32_t borrows = 0;
  for (const float value : values) borrows |= 0x7f800000U - (same_bits<std::uint32_t>(value) & 0x7fffffffU);
  return borrows > 0x7fffffffU;
}

}  // namespace texelnet
