// Shape and Size. They have no shader, since their results are known before a frame is drawn.
#include <algorithm>

#include "graph/operator.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

using graph::Call;
using graph::Operand;

class ShapeQuery : public graph::Operator {
 public:
  explicit ShapeQuery(bool counts) : counts_(counts) {}

  graph::Signature signature() const override { return {.reads_only_shapes = true}; }

  std::vector<Operand> infer(const Call& call) const override {
    return {{counts_ ? Sizes() : Sizes{std::ssize(answer(call))}, DataType::int64}};
  }

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call,
                                                 const std::vector<Operand>& /*outputs*/) const override {
    return std::vector<Sizes>{answer(call)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    return {Tensor::from_integers(outputs[0].shape(), answer(call).fixed())};
  }

 private:
  Sizes answer(const Call& call) const {
    if (counts_) return {element_count(call.sizes())};
    const Index rank = call.rank();
    const auto bound = [&](Index axis) { return std::clamp<Index>(axis < 0 ? axis + rank : axis, 0, rank); };
    const Index start = bound(call.attributes.integer("start", 0));
    const Index end = std::max(start, bound(call.attributes.integer("end", rank)));
    return {call.sizes().begin() + start, call.sizes().begin() + end};
  }

  bool counts_;
};

}  // namespace

void add_shape_queries(Registry& registry) {
  registry["Shape"] = std::make_shared<ShapeQuery>(false);
  registry["Size"] = std::make_shared<ShapeQuery>(true);
}

}  // namespace texelnet::layers
