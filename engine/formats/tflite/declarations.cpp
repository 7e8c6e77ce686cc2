#include "formats/tflite/declarations.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/text.hpp"

namespace texelnet::tflite {
namespace {

class DeclaredResult : public graph::Operator {
 public:
  DeclaredResult(const FileTensor& declared, DataType held_as, Order order, bool sizes_may_vary)
      : type_(declared.type), held_as_(held_as), order_(std::move(order)) {
    if (!declared.has_rank) return;
    const bool says_which_vary = declared.signature.size() == declared.shape.size();
    shape_ = declared.shape;
    for (std::size_t axis = 0; axis < shape_->size(); ++axis) {
      if (says_which_vary ? declared.signature[axis] == any_size : sizes_may_vary) (*shape_)[axis] = any_size;
    }
  }

  graph::Signature signature() const override { return {.only_adapts = true}; }

  void check_result(const graph::Operand& result) const {
    require_support(is_floating(held_as_) ? is_floating(result.type) : result.type == held_as_, "it gives ",
                    result.type, ", but the file declares ", type_);
    if (!shape_) return;
    Sizes given = result.sizes;
    for (std::size_t i = 0; i < order_.size() && order_.size() == given.size(); ++i) given[order_[i]] = result.sizes[i];
    const auto fits = [](Index wanted, const Size& size) { return wanted == any_size || wanted == size; };
    require_support(std::equal(shape_->begin(), shape_->end(), given.begin(), given.end(), fits), "it gives the shape ",
                    given, ", but the file declares ", *shape_);
  }

  std::vector<graph::Operand> infer(const graph::Call& call) const override {
    check_result(*call.inputs[0]);
    return {{call.sizes(), call.type()}};
  }

  std::vector<Tensor> reference(const graph::Call& call,
                                const std::vector<graph::Operand>& /*outputs*/) const override {
    return {call.value()};
  }

 private:
  DataType type_;
  DataType held_as_;
  Order order_;
  std::optional<Shape> shape_;
};

}  // namespace

void hold_to_declaration(Node& node, std::size_t result, DataType type) {
  auto& [symbol, order, imaginary] = node.results[result];
  const auto check = std::make_shared<DeclaredResult>(node.declared_outputs[result], type, order, node.sizes_may_vary);
  if (symbol.constant) return check->check_result(graph::operand_of(symbol.constant));
  symbol.value = node.apply(importing::PrivateLayer(node.op.name, check), symbol).value;
}

}  // namespace texelnet::tflite
