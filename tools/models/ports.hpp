#pragma once

#include <string>
#include <vector>

#include "texelnet/tensor.hpp"

namespace texelnet::models {

// For a message: each port's name, shape and type, after a line break.
std::string list_ports(const std::vector<TensorInfo>& ports);

std::int64_t number_of_elements(const Shape& shape);

// Whether it is rows of this length, with a batch of one or with none.
bool is_table(const Shape& shape, std::int64_t columns);

}  // namespace texelnet::models
