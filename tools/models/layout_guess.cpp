#include "models/layout_guess.hpp"

#include <algorithm>
#include <optional>

#include "models/ports.hpp"
#include "models/words.hpp"

namespace texelnet::models {
namespace {

constexpr const char* x_first = "x1,y1,x2,y2";
constexpr const char* y_first = "y1,x1,y2,x2";

// Which output is which. Of the two lists, one has the classes and the other the scores.
struct Lists {
  std::size_t boxes;
  std::size_t first;
  std::size_t second;
  std::optional<std::size_t> count;
};

std::optional<Lists> find_lists(const std::vector<TensorInfo>& outputs, const Metadata& metadata) {
  for (std::size_t boxes = 0; boxes < outputs.size(); ++boxes) {
    const Shape& shape = outputs[boxes].shape;
    if (!is_table(shape, 4)) continue;
    std::vector<std::size_t> lists;
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const bool is_list = outputs[i].shape == Shape(shape.begin(), shape.end() - 1) &&
                           metadata.output(i).detection != "count" && !is_named_as_yolo(outputs[i].name);
      if (i != boxes) (is_list ? lists : others).push_back(i);
    }
    if (lists.size() != 2) continue;
    if (others.empty()) return Lists{boxes, lists[0], lists[1], std::nullopt};
    if (others.size() == 1 && number_of_elements(outputs[others[0]].shape) == 1) {
      return Lists{boxes, lists[0], lists[1], others[0]};
    }
  }
  return std::nullopt;
}

bool is_wide_integer(const TensorInfo& output) {
  return output.type == DataType::int32 || output.type == DataType::int64;
}

// Positive if it is said to hold scores, and negative for classes. A name such as class_scores says the first.
int likeness_to_scores(const TensorInfo& output, const PortMetadata& port) {
  if (!port.detection.empty()) return port.detection == "scores" ? 2 : -2;
  if (is_wide_integer(output) || !port.value_labels.empty()) return -2;
  const auto is_called = [&](const char* word) { return mentions(output.name, word) || mentions(port.name, word); };
  if (is_called("score") || is_called("conf") || is_called("prob")) return 1;
  return is_called("class") || is_called("label") || is_called("categor") ? -1 : 0;
}

std::string text_of(const Lists& at, const std::string& corners, bool are_classes_first) {
  std::vector<std::string> fields(at.count ? 4 : 3, "count");
  fields[at.boxes] = corners;
  fields[at.first] = are_classes_first ? "class" : "score";
  fields[at.second] = are_classes_first ? "score" : "class";
  std::string text;
  for (const std::string& field : fields) text += (text.empty() ? "" : ",") + field;
  return text;
}

LayoutGuess guess_lists(const Lists& at, const std::vector<TensorInfo>& outputs, const Metadata& metadata) {
  LayoutGuess guess;
  std::string corners = metadata.output(at.boxes).box_order;
  if (!corners.empty()) {
    guess.evidence = Evidence::stated;
  } else if (at.count ? is_named_as_yolo(outputs[*at.count].name)
                      : !mentions(outputs[at.boxes].name, "detection_boxes")) {
    corners = x_first;
  } else if (at.count && std::none_of(outputs.begin(), outputs.end(), is_wide_integer)) {
    corners = y_first;
    guess.evidence = Evidence::tensorflow;
  }

  const auto likeness = [&](std::size_t i) { return likeness_to_scores(outputs[i], metadata.output(i)); };
  const int lead = likeness(at.second) - likeness(at.first);
  guess.example = text_of(at, corners.empty() ? x_first : corners, lead >= 0);
  if (corners.empty()) {
    guess.doubt = "TensorFlow's detectors give such boxes with y first, and TensorRT's with x first";
    return guess;
  }
  if (lead >= 0) guess.layouts.push_back(text_of(at, corners, true));
  if (lead <= 0) guess.layouts.push_back(text_of(at, corners, false));
  return guess;
}

}  // namespace

bool is_named_as_yolo(const std::string& output) { return mentions(output, "num_dets"); }

LayoutGuess guess_layout(const std::vector<TensorInfo>& outputs, const Metadata& metadata) {
  if (const std::optional<Lists> lists = find_lists(outputs, metadata)) return guess_lists(*lists, outputs, metadata);
  LayoutGuess guess;
  if (outputs.size() != 1 || !is_table(outputs[0].shape, 6)) {
    guess.doubt = "the outputs are neither lists of boxes, classes and scores, nor rows of six numbers";
  } else if (number_of_elements(outputs[0].shape) == 6) {
    guess.doubt = "six numbers may as well be a classifier's scores";
  } else {
    guess.layouts = {guess.example};
  }
  return guess;
}

}  // namespace texelnet::models
