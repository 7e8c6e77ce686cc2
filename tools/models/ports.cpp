#include "models/ports.hpp"

#include <functional>
#include <numeric>

#include "core/printable.hpp"

namespace texelnet::models {

std::string list_ports(const std::vector<TensorInfo>& ports) {
  std::string lines;
  for (const TensorInfo& port : ports) {
    lines += "\n  " + printable(port.name) + ": " + to_string(port.shape) + " " + to_string(port.type);
  }
  return lines;
}

std::int64_t number_of_elements(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

bool is_table(const Shape& shape, std::int64_t columns) {
  return (shape.size() == 2 || (shape.size() == 3 && shape[0] == 1)) && shape.back() == columns;
}

}  // namespace texelnet::models
