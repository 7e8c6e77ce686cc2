#pragma once

#include <optional>
#include <string>

#include "core/range.hpp"
#include "texelnet/tensor.hpp"

// Searches of the values that a caller gives. Each spells the first that it finds.
namespace texelnet {

std::optional<std::string> first_outside(const Tensor& tensor, const Range& range);

// One that a cast to this type would change by more than a float's rounding.
std::optional<std::string> first_unfit(const Tensor& tensor, DataType type);

bool has_nan(std::span<const float> values);

}  // namespace texelnet
