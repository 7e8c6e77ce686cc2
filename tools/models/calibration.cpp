#include "models/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <utility>

namespace texelnet::models {

Calibration::Calibration(std::string transformation, float default_score, const std::vector<std::string>& lines)
    : transformation_(std::move(transformation)), default_score_(default_score) {
  for (const std::string& line : lines) sigmoids_.push_back(sigmoid_in(line));
}

std::optional<Calibration::Sigmoid> Calibration::sigmoid_in(const std::string& line) {
  if (line.empty()) return std::nullopt;
  Sigmoid sigmoid{0, 0, 0, std::numeric_limits<float>::lowest()};
  const int count =  // NOLINTNEXTLINE(cert-err34-c): the numbers are checked below.
      std::sscanf(line.c_str(), "%f ,%f ,%f ,%f", &sigmoid.scale, &sigmoid.slope, &sigmoid.offset,
                  &sigmoid.least_score);
  if (count < 3 || count != std::count(line.begin(), line.end(), ',') + 1 ||
      !std::isfinite(sigmoid.scale + sigmoid.slope + sigmoid.offset)) {
    throw std::runtime_error("the model's scores are not calibrated, since \"" + line +
                             "\" is not three or four numbers");
  }
  return sigmoid;
}

float Calibration::operator()(float score, std::size_t class_index) const {
  const std::optional<Sigmoid> sigmoid = class_index < sigmoids_.size() ? sigmoids_[class_index] : std::nullopt;
  if (!sigmoid || score <= sigmoid->least_score) return default_score_;
  const auto finite_log = [](float x) { return std::log(std::max(x, std::numeric_limits<float>::min())); };
  float x = score;
  if (transformation_ == "log") x = finite_log(score);
  if (transformation_ == "inverse_logistic") x = finite_log(score) - finite_log(1 - score);
  return sigmoid->scale / (1 + std::exp(-(sigmoid->slope * x + sigmoid->offset)));
}

}  // namespace texelnet::models
