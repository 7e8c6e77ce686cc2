#pragma once

#include <cstdint>
#include <functional>
#include <numeric>

#include "texelnet/tensor.hpp"

namespace texelnet::program {

inline bool is_real(DataType type) {
  return type == DataType::float32 || type == DataType::float16 || type == DataType::float64 ||
         type == DataType::bfloat16;
}

inline std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

}  // namespace texelnet::program
