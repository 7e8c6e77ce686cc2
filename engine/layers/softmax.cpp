#include <cmath>

#include "layers/reduce.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

class SoftmaxOperator : public GpuOperator {
 public:
  explicit SoftmaxOperator(bool logarithmic) : logarithmic_(logarithmic) {}

  std::vector<Operand> infer(const Call& call) const override {
    axes_of(call);
    return {{call.sizes(), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const std::vector<int> axes = axes_of(lowering.call);
    const Term* source = lowering.input(0);
    if (!logarithmic_ && suits_one_sweep(source->shape[axes[0]])) {
      const auto [largest, total] = softmax_statistics(terms, source, axes[0]);
      return {terms.pointwise("exp($a - $b) / $c", {source, largest, total}, ir::Terms::costly)};
    }
    const Term* largest = reduce(terms, source, axes, Combine::max);
    if (logarithmic_) {
      // The selection keeps a compiler from adding the small logarithm to the largest element first.
      return {terms.pointwise("tn_select(greaterThan($a, $b), vec4(0.0), $a - $b) - $c",
                              {source, largest, log_sum_exp(terms, source, largest, axes)}, ir::Terms::costly)};
    }
    const Term* powers = terms.pointwise("exp($a - $b)", {source, largest}, ir::Terms::costly, ir::Role::exponential);
    const Term* total = reduce(terms, powers, axes, Combine::sum);
    return {terms.pointwise("exp($a - $b) / $c", {source, largest, total}, ir::Terms::costly)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const std::vector<int> axes = axes_of(call);
    const Shape& shape = call.shape();
    std::vector<double> values = doubles_of(call.value());
    const std::vector<double> largest = spread(reduce(values, shape, axes, Combine::max), shape, axes);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= largest[i];
    const std::vector<double> log_total = spread(log_sum_exp(values, shape, axes), shape, axes);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = logarithmic_ ? values[i] - log_total[i] : std::exp(values[i] - log_total[i]);
    }
    return {tensor_like(outputs[0], values)};
  }

 private:
  static std::vector<int> axes_of(const Call& call) {
    return {resolve_axis(call.attributes.integer("axis", -1), call.rank())};
  }

  bool logarithmic_;
};

}  // namespace

void add_softmax(Registry& registry) {
  registry["Softmax"] = std::make_shared<SoftmaxOperator>(false);
  registry["LogSoftmax"] = std::make_shared<SoftmaxOperator>(true);
}

}  // namespace texelnet::layers
