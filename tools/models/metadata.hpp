#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/calibration.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::models {

// What a .tflite file says of one input or output. docs/models.md describes the fields.
struct PortMetadata {
  std::string name;
  float scale = 1;
  float zero_point = 0;
  std::vector<float> mean;
  std::vector<float> deviation;
  std::vector<std::string> labels;
  std::vector<std::string> value_labels;
  bool holds_boxes = false;
  std::string box_order;
  std::string detection;
  std::optional<std::size_t> class_count = {};
  std::optional<Calibration> calibration = {};

  // The numbers that the port's tensor stands for.
  std::vector<float> real_values(const Tensor& tensor) const;

  // The same for a classifier's scores, which are also calibrated.
  std::vector<float> scores(const Tensor& tensor) const;
};

struct Metadata {
  bool is_present = false;  // Scales and zero points come with any .tflite file.
  std::vector<PortMetadata> inputs;
  std::vector<PortMetadata> outputs;
  std::vector<std::string> faults;  // What could not be read, for the user.

  const PortMetadata& input(std::size_t i) const;
  const PortMetadata& output(std::size_t i) const;
};

// The first eight bytes tell.
bool is_tflite(std::string_view model);

// Empty for a model of another format.
Metadata parse_metadata(std::string_view model, const std::string& signature = "");

}  // namespace texelnet::models
