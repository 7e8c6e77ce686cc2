// NonZero and NonMaxSuppression. The lengths of their results depend on their inputs' values, so they run on the host.

#include <algorithm>
#include <cmath>

#include "core/elements.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "layers/suppression.hpp"

namespace texelnet::layers {
namespace {

class NonZeroOperator : public graph::Operator {
 public:
  Signature signature() const override { return {.runs_on_host = true}; }

  std::vector<Operand> infer(const Call& call) const override {
    return {{{call.rank(), element_count(call.sizes())}, DataType::int64}};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    const FloatReader values(call.value());
    Integers offsets;
    for (Index i = 0, count = element_count(call.shape()); i < count; ++i) {
      if (values[i] != 0) offsets.push_back(i);
    }
    const Shape shape = call.shape();
    const Shape strides = strides_of(shape);
    Integers positions;
    for (int axis = 0; axis < call.rank(); ++axis) {
      for (const Index offset : offsets) positions.push_back(offset / strides[axis] % shape[axis]);
    }
    return {Tensor::from_integers({call.rank(), std::ssize(offsets)}, std::move(positions))};
  }
};

class SuppressionOperator : public graph::Operator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 5, .runs_on_host = true}; }

  std::vector<Operand> infer(const Call& call) const override {
    const Shape& scores = call.shape(1);
    require(scores.size() == 3 && call.shape() == Shape{scores[0], scores[2], 4}, "boxes of shape ", call.shape(),
            " do not suit scores of shape ", scores);
    for (int i = 2; i < call.count(); ++i) {
      require(!call.has(i) || element_count(call.shape(i)) == 1, "input ", i, " must have one element");
    }
    return {{{element_count(Shape{scores[0], scores[1], most_for_class(call)}), 3}, DataType::int64}};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    const Index classes = call.shape(1)[1];
    const Index count = call.shape(1)[2];
    float most_overlap = call.has(3) ? call.floats(3)[0] : 0;
    require(most_overlap >= 0 && most_overlap <= 1, "its iou_threshold must be from 0 to 1, not ", most_overlap);
    // As in LiteRT.
    if (call.attributes.flag("suppresses_equal_overlap")) most_overlap = std::nextafter(most_overlap, -1.0F);
    const std::vector<float> threshold = call.floats(4);
    const std::vector<Box> boxes = boxes_of(call);
    const Tensor all_scores = call.value(1).cast(DataType::float32);

    Integers rows;
    for (Index line = 0; line < call.shape(1)[0] * classes; ++line) {
      const std::span<const float> scores = all_scores.floats().subspan(line * count, count);
      Integers candidates;
      for (Index i = 0; i < count; ++i) {
        if (threshold.empty() ? !std::isnan(scores[i]) : scores[i] > threshold[0]) candidates.push_back(i);
      }
      for (const Index box : suppress_overlaps(std::span(boxes).subspan(line / classes * count), scores,
                                               std::move(candidates), most_overlap, most_for_class(call))) {
        rows.insert(rows.end(), {line / classes, line % classes, box});
      }
    }
    const Shape shape{std::ssize(rows) / 3, 3};
    return {Tensor::from_integers(shape, std::move(rows))};
  }

 private:
  static Index most_for_class(const Call& call) {
    const Index count = call.shape(1)[2];
    return !call.has(2) ? 0 : call.value(2) ? std::clamp<Index>(call.integers(2)[0], 0, count) : count;
  }

  static std::vector<Box> boxes_of(const Call& call) {
    const bool are_centred = call.attributes.flag("center_point_box");
    const std::vector<float> numbers = call.floats(0);
    std::vector<Box> boxes;
    for (std::size_t i = 0; i < numbers.size(); i += 4) {
      const auto [a, b, c, d] = Box{numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]};
      boxes.push_back(are_centred ? Box{b - d / 2, a - c / 2, b + d / 2, a + c / 2}
                                  : Box{std::min(a, c), std::min(b, d), std::max(a, c), std::max(b, d)});
    }
    return boxes;
  }
};

}  // namespace

void add_selections(Registry& registry) {
  registry["NonZero"] = std::make_shared<NonZeroOperator>();
  registry["NonMaxSuppression"] = std::make_shared<SuppressionOperator>();
}

}  // namespace texelnet::layers
