#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ranking.hpp"
#include "layers/element_edits.hpp"
#include "layers/reduce.hpp"
#include "layers/registry.hpp"
#include "layers/sorting.hpp"

namespace texelnet::layers {
namespace {

class TopKOperator : public GpuOperator {
 public:
  Signature signature() const override {
    return {.min_inputs = 2, .max_inputs = 2, .constant_inputs = {1}, .max_outputs = 2};
  }
  bool only_picks(const Call& /*call*/) const override { return true; }

  std::vector<Operand> infer(const Call& call) const override {
    require(call.is_single(1), "its k must have one element");
    const Size k = call.numbers(1)[0];
    Sizes shape = call.sizes();
    Size& size = shape[axis_of(call)];
    require(k >= 0 && k <= size, "it cannot take ", k, " elements from an axis of ", size);
    size = k;
    return {{shape, call.type()}, {shape, DataType::int64}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const int axis = axis_of(lowering.call);
    const Size k = lowering.output_shape()[axis];
    const Size lines = element_count(lowering.output_shape()) / k;
    std::vector<int> axis_last = axes_from(0, lowering.call.rank());
    std::vector<int> axis_back = axis_last;
    std::rotate(axis_last.begin() + axis, axis_last.begin() + axis + 1, axis_last.end());
    std::rotate(axis_back.begin() + axis, axis_back.end() - 1, axis_back.end());

    // Two places in a shader could evaluate a pending term a little differently. And fp16 would make ties of scores.
    const Term* moved = terms.transpose(terms.stored(lowering.input(0)), axis_last);
    const Term* values =
        terms.pointwise("$a", {terms.reshape(moved, {lines, 1, moved->shape.back()})}, 0, ir::Role::choice);
    const Term* sorted = sort_lines(terms, terms.with_exact_operand(0, values), k, order_of(lowering.call));

    Sizes shape = moved->shape;
    shape.back() = k;
    const auto channel = [&](Index number, const ir::Bounds& bounds) {
      const Term* part = terms.with_bounds(bounds, terms.crop(sorted, {0, number, 0}, {lines, 1, k}));
      return terms.transpose(terms.reshape(part, shape), axis_back);
    };
    return {channel(0, values->bounds), channel(1, ir::Bounds::positions(moved->shape.back().most()))};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const int axis = axis_of(call);
    const Shape& shape = outputs[0].shape();
    const Index k = shape[axis];
    const Index size = call.shape()[axis];
    const Index stride = strides_of(shape)[axis];
    const std::vector<double> values = doubles_of(call.value());
    const bool descends = order_of(call) == Order::descending;
    const auto is_less = [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };

    Integers positions(element_count(shape));
    Integers offsets(positions.size());
    for (Index line = 0; line * k < std::ssize(positions); ++line) {
      const auto offset = [&](Index at, Index length) {
        return (line / stride * length + at) * stride + line % stride;
      };
      const std::vector<std::size_t> order = first_in_order(k, size, [&](Index a, Index b) {
        return is_less(values[offset(descends ? b : a, size)], values[offset(descends ? a : b, size)]);
      });
      for (Index i = 0; i < k; ++i) {
        positions[offset(i, k)] = static_cast<Index>(order[i]);
        offsets[offset(i, k)] = offset(positions[offset(i, k)], size);
      }
    }
    return {pick_elements(call.value(), shape, offsets), Tensor::from_integers(shape, std::move(positions))};
  }

 private:
  static int axis_of(const Call& call) { return resolve_axis(call.attributes.integer("axis", -1), call.rank()); }
  static Order order_of(const Call& call) {
    return call.attributes.flag("largest", true) ? Order::descending : Order::ascending;
  }
};

}  // namespace

void add_top_k(Registry& registry) { registry["TopK"] = std::make_shared<TopKOperator>(); }

}  // namespace texelnet::layers
