// The reader of detectors and labels that the programs use, as C functions for modes/decoder.js. Each takes a request
// as JSON, and the bytes of a file. It gives JSON with a "result" or an "error". One module serves one detector.

#include <emscripten.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "models/detector_inputs.hpp"
#include "models/detector_outputs.hpp"

namespace {

namespace tn = texelnet;
using nlohmann::json;

tn::models::DetectorSettings settings{.metadata = {}, .layout_control = "the field \"Box layout\""};
std::optional<tn::models::DetectorInputs> inputs;
std::optional<tn::models::DetectorOutputs> outputs;

// The text lasts until the next call.
template <class Work>
const char* answer(const char* request, const Work& work) {
  static std::string lent;
  json reply;
  try {
    reply["result"] = work(json::parse(request));
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  lent = reply.dump(-1, ' ', false, json::error_handler_t::replace);
  return lent.c_str();
}

tn::DataType type_called(const std::string& name) {
  using enum tn::DataType;
  for (const tn::DataType type :
       {float16, bfloat16, float64, boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64}) {
    if (tn::to_string(type) == name) return type;
  }
  return float32;
}

std::vector<tn::TensorInfo> ports_in(const json& list) {
  std::vector<tn::TensorInfo> ports;
  for (const json& port : list) ports.push_back({port.at("name"), port.at("shape"), type_called(port.at("type"))});
  return ports;
}

// JSON has null for NaN and infinity.
tn::Tensor tensor_of(const json& numbers) {
  std::vector<float> values;
  for (const json& number : numbers) {
    values.push_back(number.is_null() ? std::numeric_limits<float>::quiet_NaN() : number.get<float>());
  }
  return tn::Tensor::from_floats({std::ssize(values)}, values);
}

json shapes_for(const json& declared) {
  const tn::models::DetectorInputs sized(ports_in(declared));
  json shapes = json::array();
  for (const tn::TensorInfo& input : sized.all()) shapes.push_back(input.shape);
  return shapes;
}

json prepare(const json& request, std::string_view labels) {
  settings.box_layout = request.at("boxLayout");
  settings.labels.reset();
  if (request.contains("labelsName")) settings.labels = tn::models::parse_labels(labels, request.at("labelsName"));
  inputs.emplace(ports_in(request.at("inputs")));
  outputs.emplace(ports_in(request.at("outputs")), settings);

  std::vector<std::string> output_names;
  for (const json& output : request.at("outputs")) output_names.push_back(output.at("name"));
  json colours = json::object();
  if (const auto own = inputs->normalisation(output_names, settings)) {
    colours = {{"mean", own->mean}, {"deviation", own->deviation}};
  }
  const tn::Tensor size = tn::models::DetectorInputs::size_tensor();
  return {{"picture", inputs->picture_index()}, {"colours", colours}, {"size", size.integers()}};
}

json boxes_in(const json& lists) {
  std::vector<tn::Tensor> tensors;
  for (const json& numbers : lists) tensors.push_back(tensor_of(numbers));
  json boxes = json::array();
  for (const auto& box : inputs.value().in_fractions(outputs.value().read(tensors, tn::models::usual_least_score))) {
    boxes.push_back({{"corners", {box.left, box.top, box.right, box.bottom}},
                     {"score", box.score},
                     {"classIndex", box.class_index},
                     {"label", box.label}});
  }
  return boxes;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE const char* detector_metadata(const char* request, const char* model, std::size_t size) {
  return answer(request, [&](const json&) {
    settings.metadata = tn::models::parse_metadata({model, size});
    return settings.metadata.faults;
  });
}

EMSCRIPTEN_KEEPALIVE const char* detector_check_labels(const char* request, const char* labels, std::size_t size) {
  return answer(request, [&](const json& name) { return tn::models::parse_labels({labels, size}, name).names.size(); });
}

EMSCRIPTEN_KEEPALIVE const char* detector_shapes(const char* request, const char* /*file*/, std::size_t /*size*/) {
  return answer(request, shapes_for);
}

EMSCRIPTEN_KEEPALIVE const char* detector_prepare(const char* request, const char* labels, std::size_t size) {
  return answer(request, [&](const json& parsed) { return prepare(parsed, {labels, size}); });
}

EMSCRIPTEN_KEEPALIVE const char* detector_boxes(const char* request, const char* /*file*/, std::size_t /*size*/) {
  return answer(request, boxes_in);
}

}  // extern "C"
