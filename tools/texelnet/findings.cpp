#include "findings.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "core/printable.hpp"
#include "models/detector_outputs.hpp"
#include "models/ports.hpp"
#include "models/top_five.hpp"

namespace texelnet::program {
namespace {

constexpr std::size_t most_boxes_shown = 5;

bool says_it_is_a_detector(const models::Metadata& metadata) {
  const auto holds_boxes = [](const models::PortMetadata& port) { return port.holds_boxes; };
  return std::any_of(metadata.outputs.begin(), metadata.outputs.end(), holds_boxes);
}

// The sides come in the order in which .tflite detectors give them.
std::string describe_boxes(std::vector<models::Detection> boxes) {
  if (boxes.empty()) return "Nothing was detected.\n";
  boxes.resize(std::min(boxes.size(), most_boxes_shown));
  std::ostringstream lines;
  lines << std::fixed << std::setprecision(2);
  for (const models::Detection& box : boxes) {
    lines << std::setw(6) << 100 * box.score << "%  " << box.label << "  in the box";
    for (const float side : {box.top, box.left, box.bottom, box.right}) lines << ' ' << side;
    lines << '\n';
  }
  return lines.str();
}

std::string describe_range(const TensorInfo& info, const std::vector<float>& values) {
  std::ostringstream line;
  line << printable(info.name) << ": " << values.size() << (values.size() == 1 ? " value" : " values");
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  if (!values.empty()) line << " from " << *lowest << " to " << *highest;
  line << '\n';
  return line.str();
}

std::string describe_output(const TensorInfo& info, const models::PortMetadata& port, const Tensor& output) {
  const std::vector<float> values = port.real_values(output);
  // A segmenter has labels too, and a score for each in every pixel.
  const bool are_scores =
      !port.labels.empty() && !values.empty() &&
      (values.size() == port.labels.size() || (!info.shape.empty() && info.shape.back() == std::ssize(values)));
  if (!are_scores) return describe_range(info, values);
  if (values.size() != port.labels.size()) {
    std::cerr << "texelnet: warning: the model has " << port.labels.size() << " lines of labels for " << values.size()
              << " classes, so the names may be wrong. --labels takes their place\n";
  }
  return describe_classes(port.scores(output), models::ClassNames::attached(port.labels, {values.size()}));
}

}  // namespace

NamedScores find_scores(const std::vector<TensorInfo>& infos, const models::LabelFile& labels) {
  const auto distance = [&](const TensorInfo& info) {
    return std::abs(models::number_of_elements(info.shape) - std::ssize(labels.names));
  };
  const auto nearest =
      std::min_element(infos.begin(), infos.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  try {
    const auto classes = static_cast<std::size_t>(models::number_of_elements(nearest->shape));
    return {static_cast<std::size_t>(nearest - infos.begin()), {labels, {classes}}};
  } catch (const std::runtime_error& misfit) {
    throw std::runtime_error(misfit.what() + std::string(". A detector needs --boxes. This model gives:") +
                             models::list_ports(infos));
  }
}

std::string describe_classes(std::vector<float> scores, const models::ClassNames& names) {
  if (scores.empty() || !std::all_of(scores.begin(), scores.end(), [](float score) { return std::isfinite(score); })) {
    throw std::runtime_error("the scores cannot be ranked");
  }
  const float highest = *std::max_element(scores.begin(), scores.end());
  if (*std::min_element(scores.begin(), scores.end()) < 0 || highest > 1) {
    float sum = 0;
    for (float& score : scores) sum += score = std::exp(score - highest);
    for (float& score : scores) score /= sum;
  }
  return models::top_five(scores, names);
}

std::string describe_findings(const models::Metadata& metadata, const std::vector<TensorInfo>& infos,
                              const std::vector<Tensor>& outputs) {
  try {
    if (says_it_is_a_detector(metadata))
      return describe_boxes(models::DetectorOutputs(infos, {metadata}).read(outputs, 0));
  } catch (const std::runtime_error& refusal) {
    // Nobody asked for the boxes, and the outputs themselves are right.
    std::cerr << "texelnet: warning: " << refusal.what() << '\n';
  }
  std::string lines;
  for (std::size_t i = 0; i < outputs.size(); ++i) lines += describe_output(infos[i], metadata.output(i), outputs[i]);
  return lines;
}

}  // namespace texelnet::program
