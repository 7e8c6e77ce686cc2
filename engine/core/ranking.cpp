#include "core/ranking.hpp"

#include <algorithm>
#include <numeric>

namespace texelnet {

std::vector<std::size_t> first_in_order(std::size_t wanted, std::size_t count, const IsBefore& is_before) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(wanted), order.end(),
                    [&](std::size_t a, std::size_t b) { return a < b ? !is_before(b, a) : is_before(a, b); });
  order.resize(wanted);
  return order;
}

}  // namespace texelnet
