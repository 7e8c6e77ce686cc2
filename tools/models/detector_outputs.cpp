#include "models/detector_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/ports.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

constexpr float largest_fraction = 2;

// A quantised score may round to a step past 1.
constexpr float highest_score = 1.01F;

// Floats count exactly up to here.
constexpr float most_classes = 1 << 24;

bool is_finite(const BoxRow& row) {
  return std::isfinite(row.left + row.top + row.right + row.bottom + row.score + row.kind);
}

// Spare rows have a score of zero, or a class of -1.
bool is_shown(const BoxRow& row, float least_score) {
  return is_finite(row) && row.score > 0 && row.score >= least_score && row.kind != -1;
}

Detection detection_of(const BoxRow& row) {
  const auto [left, right] = std::minmax(row.left, row.right);
  const auto [top, bottom] = std::minmax(row.top, row.bottom);
  return {left, top, right, bottom, row.score, static_cast<int>(row.kind), {}};
}

bool read_alike(const BoxRow& a, const BoxRow& b) { return !is_finite(a) || (a.score == b.score && a.kind == b.kind); }

}  // namespace

bool is_in_fractions(const Detection& box) {
  return std::max({std::abs(box.left), std::abs(box.top), std::abs(box.right), std::abs(box.bottom)}) <=
         largest_fraction;
}

DetectorOutputs::DetectorOutputs(std::vector<TensorInfo> outputs, DetectorSettings settings)
    : outputs_(std::move(outputs)),
      settings_(std::move(settings)),
      guess_(settings_.box_layout.empty() ? guess_layout(outputs_, settings_.metadata)
                                          : LayoutGuess{{settings_.box_layout}, Evidence::stated}) {
  if (guess_.layouts.empty()) throw refusal(guess_.doubt);
  for (const std::string& text : guess_.layouts) layouts_.emplace_back(text, outputs_);
  names_ = class_names();
}

// Few models say, so this goes by who makes outputs like these.
Background DetectorOutputs::background() const {
  if (guess_.evidence == Evidence::tensorflow) {
    // Its saved models count from 1, and the detectors that are made for LiteRT from 0.
    const auto is_of_saved_model = [](const TensorInfo& output) { return mentions(output.name, "detection_classes"); };
    return std::any_of(outputs_.begin(), outputs_.end(), is_of_saved_model) ? Background::counted
                                                                            : Background::uncounted;
  }
  const auto has_no_batch = [](const TensorInfo& output) { return output.shape.size() == 1; };
  const bool is_torchvision =
      outputs_.size() == 3 && std::count_if(outputs_.begin(), outputs_.end(), has_no_batch) == 2;
  const bool has_tensorflow_labels = settings_.labels && settings_.labels->names[0] == "???";
  return is_torchvision && !has_tensorflow_labels ? Background::counted : Background::usually_uncounted;
}

ClassNames DetectorOutputs::class_names() const {
  Classes classes{std::nullopt, background()};
  const std::vector<std::string>* attached = nullptr;
  for (const PortMetadata& port : settings_.metadata.outputs) {
    if (port.class_count) classes = {port.class_count, Background::uncounted};
    if (attached == nullptr && !port.value_labels.empty()) attached = &port.value_labels;
  }
  if (settings_.labels) return {*settings_.labels, classes};
  return attached != nullptr ? ClassNames::attached(*attached, classes) : ClassNames();
}

std::vector<Detection> DetectorOutputs::read(const std::vector<Tensor>& outputs, float least_score) const {
  std::vector<std::vector<float>> values;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    values.push_back(settings_.metadata.output(i).real_values(outputs[i]));

  std::optional<std::vector<BoxRow>> sensible;
  std::string cause;
  for (const BoxLayout& layout : layouts_) {
    std::vector<BoxRow> rows = layout.rows(values);
    if (const std::optional<std::string> fault = misfit(rows, least_score)) {
      cause += (cause.empty() ? "" : ", or else ") + *fault;
    } else if (sensible && !std::equal(rows.begin(), rows.end(), sensible->begin(), sensible->end(), read_alike)) {
      throw refusal("either list could be the scores");
    } else {
      sensible = std::move(rows);
    }
  }
  if (!sensible) throw refusal(cause + ", so the model has another layout, or lacks its post-processing");
  return detections_in(*sensible, least_score);
}

// What shows that these rows were read in the wrong layout.
std::optional<std::string> DetectorOutputs::misfit(const std::vector<BoxRow>& rows, float least_score) const {
  for (const BoxRow& row : rows) {
    if (!is_finite(row)) continue;
    if (row.score > highest_score) return "a detection has the score " + std::to_string(row.score);
    if (row.kind != std::round(row.kind) || row.kind < -1 || row.kind > most_classes) {
      return "a detection has the class " + std::to_string(row.kind);
    }
    if (guess_.evidence == Evidence::stated || !is_shown(row, least_score)) continue;
    if (row.right < row.left || row.bottom < row.top) return "a box ends before it starts";
    if (guess_.evidence == Evidence::tensorflow && !is_in_fractions(detection_of(row))) {
      return "a box is in pixels, unlike TensorFlow's";
    }
  }
  return std::nullopt;
}

std::vector<Detection> DetectorOutputs::detections_in(const std::vector<BoxRow>& rows, float least_score) const {
  std::vector<Detection> detections;
  for (BoxRow row : rows) {
    if (!is_shown(row, 0)) continue;
    for (const PortMetadata& port : settings_.metadata.outputs) {
      if (port.calibration) row.score = (*port.calibration)(row.score, static_cast<std::size_t>(row.kind));
    }
    if (!is_shown(row, least_score)) continue;
    Detection& found = detections.emplace_back(detection_of(row));
    names_.check_found(found.class_index);
    found.label = names_[found.class_index];
  }
  std::stable_sort(detections.begin(), detections.end(), [](auto& a, auto& b) { return a.score > b.score; });
  return detections;
}

std::runtime_error DetectorOutputs::refusal(const std::string& cause) const {
  return std::runtime_error("the boxes cannot be read: " + cause + ". If it is a detector, " +
                            settings_.layout_control + " names its numbers in order, as in " + guess_.example +
                            ". Here is what this model gives:" + list_ports(outputs_));
}

}  // namespace texelnet::models
