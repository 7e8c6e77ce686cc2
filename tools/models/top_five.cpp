#include "models/top_five.hpp"

#include <algorithm>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace texelnet::models {

std::string top_five(std::span<const float> probabilities, const ClassNames& names) {
  std::vector<std::size_t> order(probabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return probabilities[a] > probabilities[b]; });
  order.resize(std::min<std::size_t>(order.size(), 5));
  std::ostringstream lines;
  lines << std::fixed << std::setprecision(2);
  for (const std::size_t i : order) lines << std::setw(6) << 100.0 * probabilities[i] << "%  " << names[i] << '\n';
  return lines.str();
}

}  // namespace texelnet::models
