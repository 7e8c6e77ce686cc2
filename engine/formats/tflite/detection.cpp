// The operators that end a detector. They choose among boxes on the host, and pad their results with zeros.

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/tflite/flex_map.hpp"
#include "formats/tflite/rules.hpp"
#include "layers/suppression.hpp"

namespace texelnet::tflite {
namespace {

using graph::Call;
using graph::Operand;
using layers::Box;

constexpr Index max_detections = Index{1} << 16;

Index count_option(const FlexMap& options, const char* key, std::optional<float> fallback = std::nullopt) {
  const float count = options.number(key, fallback);
  require(count >= 1 && count <= max_detections, "its ", key, " must be from 1 to ", max_detections);
  return static_cast<Index>(count);
}

Integers scoring_at_least(std::span<const float> scores, float least) {
  Integers candidates;
  for (Index i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] >= least) candidates.push_back(i);
  }
  return candidates;
}

struct DetectorSettings {
  explicit DetectorSettings(const FlexMap& options)
      : classes(count_option(options, "num_classes")),
        most_boxes(count_option(options, "max_detections")),
        classes_per_box(count_option(options, "max_classes_per_detection")),
        is_by_class(options.number("use_regular_nms", 0) != 0),
        boxes_per_class(is_by_class ? count_option(options, "detections_per_class", 100) : 0),
        least_score(options.number("nms_score_threshold")),
        most_overlap(options.number("nms_iou_threshold")),
        y_scale(options.number("y_scale")),
        x_scale(options.number("x_scale")),
        height_scale(options.number("h_scale")),
        width_scale(options.number("w_scale")) {}

  Index classes;
  Index most_boxes;
  Index classes_per_box;
  bool is_by_class;  // Boxes suppress only those of their own class.
  Index boxes_per_class;
  float least_score;
  float most_overlap;
  float y_scale;
  float x_scale;
  float height_scale;
  float width_scale;
};

// Its inputs are each anchor's offsets, its scores, and the anchors. Unless it goes class by class, the scores are only
// each anchor's best, and a fourth input has their classes. Its outputs are boxes, classes, scores and a count.
class DetectorTail : public graph::Operator {
 public:
  explicit DetectorTail(const DetectorSettings& settings) : settings_(settings) {}

  graph::Signature signature() const override {
    return {.min_inputs = 3, .max_inputs = 4, .max_outputs = 4, .runs_on_host = true};
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Index anchors = call.rank(2) == 2 && call.shape(2)[1] == 4 ? call.shape(2)[0] : 0;
    const auto fits = [&](int input, Index least_columns) {
      const Shape& shape = call.shape(input);
      return shape.size() == 3 && shape[0] == 1 && shape[1] == anchors && shape[2] >= least_columns;
    };
    require(anchors > 0 && fits(0, 4) && fits(1, settings_.is_by_class ? settings_.classes : 1), "boxes of shape ",
            call.shape(0), ", scores of shape ", call.shape(1), " and anchors of shape ", call.shape(2),
            " do not suit each other");
    const Index rows = settings_.most_boxes * settings_.classes_per_box;
    require_support(rows <= max_detections, "it is past the limit of ", max_detections, " detections");
    return {{{1, rows, 4}}, {{1, rows}}, {{1, rows}}, {Shape{1}}};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const std::vector<Box> boxes = decoded_boxes(call);
    const std::vector<Detection> found = settings_.is_by_class ? by_class(call, boxes) : by_best_score(call, boxes);
    const Index rows = outputs[1].shape()[1];
    std::vector<float> corners(4 * rows);
    std::vector<float> classes(rows);
    std::vector<float> scores(rows);
    // Each box has as many rows as it may have classes, even if the model has fewer.
    const Index found_per_box = settings_.is_by_class ? 1 : call.shape(1)[2];
    const Index rows_per_box = settings_.is_by_class ? 1 : settings_.classes_per_box;
    for (Index i = 0; i < std::ssize(found); ++i) {
      const Box& box = boxes[found[i].anchor];
      const Index row = i / found_per_box * rows_per_box + i % found_per_box;
      std::copy_n(std::array{box.top, box.left, box.bottom, box.right}.begin(), 4, &corners[4 * row]);
      classes[row] = found[i].label;
      scores[row] = found[i].score;
    }
    const Index box_count = std::ssize(found) / found_per_box;
    return {Tensor::from_floats(outputs[0].shape(), corners), Tensor::from_floats(outputs[1].shape(), classes),
            Tensor::from_floats(outputs[2].shape(), scores), Tensor({1}, {static_cast<float>(box_count)})};
  }

 private:
  struct Detection {
    Index anchor;
    float label;
    float score;
  };

  // Offsets and anchors both go y, x, height, width.
  std::vector<Box> decoded_boxes(const Call& call) const {
    const std::vector<float> all_offsets = call.floats(0);
    const std::vector<float> anchors = call.floats(2);
    std::vector<Box> boxes(anchors.size() / 4);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const float* offsets = &all_offsets[i * call.shape(0)[2]];
      const float* anchor = &anchors[4 * i];
      const float y = anchor[0] + offsets[0] / settings_.y_scale * anchor[2];
      const float x = anchor[1] + offsets[1] / settings_.x_scale * anchor[3];
      const float half_height = std::exp(offsets[2] / settings_.height_scale) * anchor[2] / 2;
      const float half_width = std::exp(offsets[3] / settings_.width_scale) * anchor[3] / 2;
      boxes[i] = {y - half_height, x - half_width, y + half_height, x + half_width};
    }
    return boxes;
  }

  // The anchors that are left when they compete with one column of their scores.
  Integers survivors(const std::vector<Box>& boxes, const std::vector<float>& scores, Index column, Index most) const {
    std::vector<float> competing(boxes.size());
    const std::size_t columns = scores.size() / boxes.size();
    for (std::size_t i = 0; i < boxes.size(); ++i) competing[i] = scores[i * columns + column];
    return layers::suppress_overlaps(boxes, competing, scoring_at_least(competing, settings_.least_score),
                                     settings_.most_overlap, most);
  }

  std::vector<Detection> by_best_score(const Call& call, const std::vector<Box>& boxes) const {
    const std::vector<float> scores = call.floats(1);
    const std::vector<float> labels = call.floats(3);
    const Index columns = call.shape(1)[2];
    std::vector<Detection> found;
    for (Index anchor : survivors(boxes, scores, 0, settings_.most_boxes)) {
      for (Index i = anchor * columns; i < (anchor + 1) * columns; ++i) found.push_back({anchor, labels[i], scores[i]});
    }
    return found;
  }

  std::vector<Detection> by_class(const Call& call, const std::vector<Box>& boxes) const {
    const std::vector<float> scores = call.floats(1);
    const Index most = std::min(settings_.boxes_per_class, settings_.most_boxes);
    std::vector<Detection> best;  // In order of their scores.
    for (Index label = 0; label < settings_.classes; ++label) {
      for (Index anchor : survivors(boxes, scores, label, most)) {
        const float score = scores[anchor * settings_.classes + label];
        const auto is_ahead = [=](const Detection& other) { return other.score >= score; };
        best.insert(std::partition_point(best.begin(), best.end(), is_ahead),
                    {anchor, static_cast<float>(label), score});
        if (std::ssize(best) > settings_.most_boxes) best.pop_back();
      }
    }
    return best;
  }

  DetectorSettings settings_;
};

void import_detector_tail(Node& node, const char* /*layer*/) {
  const DetectorSettings settings{FlexMap(node.op.custom_options)};
  // A score for the background may come first.
  if (const Shape& shape = node.declared(1).shape; !shape.empty()) {
    require(shape.back() == settings.classes || shape.back() == settings.classes + 1, "it has ", settings.classes,
            " classes, but ", shape.back(), " scores for each box");
  }
  const Symbol scores = node.slice(node.plain(1), list_of({-settings.classes}), list_of({far_end}), {2});
  Symbols inputs{node.plain(0), scores, node.plain(2)};

  // The GPU finds each anchor's best classes, so that far less is read back.
  if (!settings.is_by_class) {
    const Index kept = std::min(settings.classes_per_box, settings.classes);
    const Symbols best = kept == 1 ? Symbols{node.apply("ReduceMax", scores, list_of({2})),
                                             node.apply(layer_with("ArgMax", "axis", 2), scores)}
                                   : node.builder.apply_all(Layer("TopK").outputs(2), {scores, list_of({kept})});
    inputs[1] = best[0];
    inputs.push_back(best[1]);
  }
  importing::PrivateLayer tail(node.op.name, std::make_shared<DetectorTail>(settings));
  const Symbols results = node.builder.apply_all(tail.outputs(4), inputs);
  constexpr std::array ranks{3, 2, 2, 1};
  for (std::size_t i = 0; i < ranks.size(); ++i) node.give_plain(results[i], ranks[i]);
}

// Version 5 also gives the scores.
void import_suppression(Node& node, const char* layer) {
  enum { boxes, scores, most_kept, most_overlap, least_score, softness };
  const bool gives_scores = node.is("NON_MAX_SUPPRESSION_V5");
  if (gives_scores) {
    const Tensor& sigma = node.input(softness).symbol.constant;
    require_support(sigma.size() == 1 && sigma.cast(DataType::float32).floats()[0] == 0,
                    "soft suppression is not supported");
  }
  const Symbol triples = node.apply(layer_with(layer, "suppresses_equal_overlap", 1),
                                    node.apply("Unsqueeze", node.plain(boxes), list_of({0})),
                                    node.apply("Unsqueeze", node.plain(scores), list_of({0, 1})), node.plain(most_kept),
                                    node.plain(most_overlap), node.plain(least_score));
  const Symbol kept = node.apply(layer_with("Gather", "axis", 1), triples, {Tensor::from_integers({}, {2})});
  const Symbol length = node.apply("Reshape", node.builder.cast(node.plain(most_kept), DataType::int64), list_of({1}));
  const auto give_padded = [&](const Symbol& list) {
    const Symbol longer = node.apply("Pad", list, node.apply("Mul", length, list_of({0, 1})));
    node.give_plain(node.as_result_type(node.slice(longer, list_of({0}), length, {0})), 1);
  };
  give_padded(kept);
  if (gives_scores) give_padded(node.apply("Gather", node.plain(scores), kept));
  node.give_plain(node.as_result_type(node.apply("Size", kept)), 0);
}

}  // namespace

Rules detection_rules() {
  static constexpr Rule rules[]{
      {"TFLite_Detection_PostProcess", import_detector_tail},
      {"NON_MAX_SUPPRESSION_V4", import_suppression, "NonMaxSuppression"},
      {"NON_MAX_SUPPRESSION_V5", import_suppression, "NonMaxSuppression"},
  };
  return rules;
}

}  // namespace texelnet::tflite
