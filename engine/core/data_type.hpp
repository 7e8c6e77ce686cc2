#pragma once

#include <cstddef>

#include "core/range.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

bool is_floating(DataType type);

// Whether it has integers that a float cannot hold.
bool is_wide_integer(DataType type);

// The values of an integer type, or of truth values. A floating-point type gets no bounds.
Range range_of(DataType type);

// Bytes of one element in a file. Throws for a number that is no DataType.
std::size_t size_of(DataType type);

// The type with this ONNX number. Throws if texelnet has none.
DataType data_type_from_number(std::int64_t number);

}  // namespace texelnet
