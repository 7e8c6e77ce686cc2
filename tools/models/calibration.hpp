#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace texelnet::models {

// A .tflite model's metadata may give each class a sigmoid, which makes the classes' scores comparable.
class Calibration {
 public:
  // A line is empty, or has a scale, a slope, an offset and perhaps a least score. Any other throws std::runtime_error.
  Calibration(std::string transformation, float default_score, const std::vector<std::string>& lines);

  float operator()(float score, std::size_t class_index) const;

 private:
  struct Sigmoid {
    float scale;
    float slope;
    float offset;
    float least_score;
  };

  static std::optional<Sigmoid> sigmoid_in(const std::string& line);

  std::string transformation_;
  float default_score_;
  std::vector<std::optional<Sigmoid>> sigmoids_;
};

}  // namespace texelnet::models
