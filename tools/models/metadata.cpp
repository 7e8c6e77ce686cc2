#include "models/metadata.hpp"

#include <nlohmann/json.hpp>

#include "texelnet/error.hpp"
#include "texelnet/tflite.hpp"

namespace texelnet::models {
namespace {

std::vector<PortMetadata> ports_in(const nlohmann::json& list, std::vector<std::string>& faults) {
  using Numbers = std::vector<float>;
  using Names = std::vector<std::string>;
  std::vector<PortMetadata> ports;
  for (const nlohmann::json& port : list) {
    ports.push_back({port.value("name", ""), port.value("scale", 1.0F), port.value("zero_point", 0.0F),
                     port.value("mean", Numbers()), port.value("std", Numbers()), port.value("labels", Names()),
                     port.value("value_labels", Names()), port.value("holds_boxes", false), port.value("box_order", ""),
                     port.value("detection", "")});
    if (port.contains("class_count")) ports.back().class_count = port.at("class_count").get<std::size_t>();
    if (port.contains("fault")) faults.push_back(port.at("fault"));
    if (!port.contains("calibration")) continue;
    try {
      const nlohmann::json& about = port.at("calibration");
      ports.back().calibration = Calibration(about.at("transformation"), about.at("default_score"), about.at("lines"));
    } catch (const std::runtime_error& fault) {
      faults.emplace_back(fault.what());
    }
  }
  return ports;
}

const PortMetadata& port_at(const std::vector<PortMetadata>& ports, std::size_t i) {
  static const PortMetadata nothing;
  return i < ports.size() ? ports[i] : nothing;
}

}  // namespace

std::vector<float> PortMetadata::real_values(const Tensor& tensor) const {
  const Tensor numbers = tensor.cast(DataType::float32);
  std::vector<float> values;
  for (float number : numbers.floats()) values.push_back((number - zero_point) * scale);
  return values;
}

std::vector<float> PortMetadata::scores(const Tensor& tensor) const {
  std::vector<float> values = real_values(tensor);
  for (std::size_t i = 0; calibration && i < values.size(); ++i) values[i] = (*calibration)(values[i], i);
  return values;
}

const PortMetadata& Metadata::input(std::size_t i) const { return port_at(inputs, i); }

const PortMetadata& Metadata::output(std::size_t i) const { return port_at(outputs, i); }

bool is_tflite(std::string_view model) { return model.size() >= 8 && model.substr(4, 4) == "TFL3"; }

Metadata parse_metadata(std::string_view model, const std::string& signature) {
  Metadata metadata;
  if (!is_tflite(model)) return metadata;
  try {
    const nlohmann::json all = nlohmann::json::parse(
        tflite_metadata({reinterpret_cast<const std::byte*>(model.data()), model.size()}, signature));
    metadata.inputs = ports_in(all.at("inputs"), metadata.faults);
    metadata.outputs = ports_in(all.at("outputs"), metadata.faults);
    metadata.is_present = all.at("has_metadata");
  } catch (const Error& error) {
    // Loading the model reports a signature that is wrong or missing.
    if (error.code() != ErrorCode::invalid_argument) metadata.faults.emplace_back(error.what());
  } catch (const nlohmann::json::exception&) {
    metadata.faults.emplace_back("the model's metadata has a number that is not finite");
  }
  return metadata;
}

}  // namespace texelnet::models
