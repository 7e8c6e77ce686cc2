// The Reduce layers, the global pools, ArgMax and ArgMin.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/reduce.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// A function of each element, before or after the combining.
struct Step {
  const char* glsl = nullptr;
  double (*apply)(double) = [](double a) { return a; };
};

struct Reduction {
  Combine combine;
  Step before = {};
  Step after = {};
  bool averages = false;
  bool is_pool = false;
};

Sizes shape_after_reduction(const Call& call, const std::vector<int>& axes) {
  if (call.attributes.flag("keepdims", true)) return reduced_shape(call.sizes(), axes);
  Sizes shape;
  for (int axis = 0; axis < call.rank(); ++axis) {
    if (std::count(axes.begin(), axes.end(), axis) == 0) shape.push_back(call.sizes()[axis]);
  }
  return shape;
}

// Once it is cast to the integer type, this is that type's highest value, and its complement is the lowest.
Index highest_of(DataType type) {
  const bool is_signed = Tensor::from_integers({}, {-1}).cast(type).cast(DataType::float32).floats()[0] < 0;
  return is_signed ? std::numeric_limits<Index>::max() >> (64 - 8 * size_of(type)) : -1;
}

class ReduceOperator : public GpuOperator {
 public:
  explicit ReduceOperator(const Reduction& reduction) : how_(reduction) {}

  Signature signature() const override { return {.max_inputs = how_.is_pool ? 1 : 2, .constant_inputs = {1}}; }

  bool only_picks(const Call& /*call*/) const override {
    return how_.combine == Combine::max || how_.combine == Combine::min;
  }

  std::vector<Operand> infer(const Call& call) const override {
    return {{shape_after_reduction(call, axes_of(call)), call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const std::vector<int> axes = axes_of(lowering.call);
    const auto apply = [&](const Step& step, const Term* term) {
      return step.glsl != nullptr ? terms.pointwise(step.glsl, {term}, ir::Terms::costly) : term;
    };
    const bool is_whole = !is_floating(lowering.call.type());
    const Term* term = reduce(terms, apply(how_.before, lowering.input(0)), axes, how_.combine);
    if (how_.averages) {
      const Size count = element_count(lowering.call.sizes()) / element_count(term->shape);
      const ir::Expression whole{"tn_whole_quotient($a, $b)", 1, ir::Role::quotient, bounds::whole_quotient};
      term = terms.pointwise(is_whole ? whole : ir::Expression{"$a / $b", 1}, {term, terms.number(count)});
    }
    term = apply(how_.after, term);
    if (is_whole && how_.after.glsl != nullptr) term = terms.pointwise("tn_nearly_whole($a)", {term});
    return {terms.reshape(term, lowering.output_shape())};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const std::vector<int> axes = axes_of(call);
    std::vector<double> values = doubles_of(call.value());
    if (values.empty() && only_picks(call) && !is_floating(call.type())) {
      const Index highest = highest_of(call.type());
      return {Tensor::from_integers(outputs[0].shape(), Integers(element_count(outputs[0].shape()),
                                                                 how_.combine == Combine::min ? highest : ~highest))};
    }
    for (double& value : values) value = how_.before.apply(value);
    std::vector<double> result = reduce(values, call.shape(), axes, how_.combine);
    const double count = how_.averages ? static_cast<double>(values.size()) / static_cast<double>(result.size()) : 1;
    for (double& value : result) value = how_.after.apply(value / count);
    return {tensor_like(outputs[0], result)};
  }

  // Exporters multiply a shape's sizes to count its elements.
  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override {
    if (how_.combine != Combine::product || element_count(outputs[0].sizes) != 1) return std::nullopt;
    const Sizes factors = call.numbers(0);
    if (!std::all_of(factors.begin(), factors.end(), [](const Size& factor) { return factor > 0; }))
      return std::nullopt;
    double product = 1;
    for (const Index factor : factors.usual()) product *= static_cast<double>(factor);
    if (product > max_elements) return std::nullopt;
    return std::vector<Sizes>{Sizes{element_count(factors)}};
  }

 protected:
  std::vector<int> axes_of(const Call& call) const {
    if (how_.is_pool) return axes_from(2, call.rank());
    const Integers axes = call.integers(1);
    if (axes.empty() && !call.attributes.flag("noop_with_empty_axes")) return axes_from(0, call.rank());
    return resolve_axes(axes, call.rank());
  }

 private:
  Reduction how_;
};

// The largest element is taken out first and added back last, so that nothing overflows. If it is an infinity, it is
// the answer by itself.
class LogSumExpOperator : public ReduceOperator {
 public:
  LogSumExpOperator() : ReduceOperator({Combine::sum}) {}

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const std::vector<int> axes = axes_of(lowering.call);
    const Term* largest = reduce(terms, lowering.input(0), axes, Combine::max);
    const Term* term = terms.pointwise("tn_select(tn_is_finite($b), $a + $b, $b)",
                                       {log_sum_exp(terms, lowering.input(0), largest, axes), largest}, 4);
    if (!is_floating(lowering.call.type())) term = terms.pointwise("tn_nearly_whole($a)", {term});
    return {terms.reshape(term, lowering.output_shape())};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const std::vector<int> axes = axes_of(call);
    std::vector<double> values = doubles_of(call.value());
    std::vector<double> result = reduce(values, call.shape(), axes, Combine::max);
    const std::vector<double> largest = spread(result, call.shape(), axes);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= largest[i];
    const std::vector<double> excess = log_sum_exp(values, call.shape(), axes);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += std::isinf(result[i]) ? 0 : excess[i];
    return {tensor_like(outputs[0], result)};
  }
};

class ArgOperator : public GpuOperator {
 public:
  explicit ArgOperator(Combine combine) : combine_(combine) {}

  std::vector<Operand> infer(const Call& call) const override {
    require(call.sizes()[axis_of(call)] > 0, "its axis is empty");
    return {{shape_after_reduction(call, {axis_of(call)}), DataType::int64}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const int axis = axis_of(lowering.call);
    const bool last = lowering.call.attributes.flag("select_last_index");
    // Two shaders could evaluate a pending term a little differently.
    const Term* source = terms.stored(lowering.input(0));
    require_exact_positions(source->shape[axis]);

    Sizes along(source->shape.size(), 1);
    along[axis] = source->shape[axis];
    const Term* is_best = terms.pointwise("vec4(equal($a, $b))", {source, reduce(terms, source, {axis}, combine_)});
    terms.with_bounds(ir::Bounds::whole(0, 1), is_best);
    const Term* numbers = terms.positions(along, axis);
    const Term* candidates = terms.pointwise({"tn_select(bvec4($a), $b, $c)", 1, ir::Role::other, bounds::selected},
                                             {is_best, numbers, terms.number(last ? 0 : along[axis] - 1)});
    return {
        terms.reshape(reduce(terms, candidates, {axis}, last ? Combine::max : Combine::min), lowering.output_shape())};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const int axis = axis_of(call);
    const Index size = call.shape()[axis];
    const Index inner = element_count(call.shape(), axis + 1, call.rank());
    const bool last = call.attributes.flag("select_last_index");
    const std::vector<double> values = doubles_of(call.value());
    Integers best(element_count(outputs[0].shape()));
    for (Index i = 0; i < std::ssize(best); ++i) {
      const double sign = combine_ == Combine::max ? 1 : -1;
      const auto score = [&](Index k) { return sign * values[(i / inner * size + k) * inner + i % inner]; };
      for (Index k = 1; k < size; ++k) {
        if (score(k) > score(best[i]) || (last && score(k) == score(best[i]))) best[i] = k;
      }
    }
    return {Tensor::from_integers(outputs[0].shape(), best)};
  }

 private:
  static int axis_of(const Call& call) { return resolve_axis(call.attributes.integer("axis", 0), call.rank()); }

  Combine combine_;
};

}  // namespace

void add_reductions(Registry& registry) {
  const Step square{"$a * $a", [](double a) { return a * a; }};
  const Step logarithm{"log($a)", [](double a) { return std::log(a); }};
  const auto add = [&](const char* op, const Reduction& how) { registry[op] = std::make_shared<ReduceOperator>(how); };
  add("ReduceSum", {Combine::sum});
  add("ReduceProd", {Combine::product});
  add("ReduceMax", {Combine::max});
  add("ReduceMin", {Combine::min});
  add("ReduceMean", {.combine = Combine::sum, .averages = true});
  add("ReduceL1", {Combine::sum, {"abs($a)", [](double a) { return std::abs(a); }}});
  add("ReduceL2", {Combine::sum, square, {"sqrt($a)", [](double a) { return std::sqrt(a); }}});
  add("ReduceSumSquare", {Combine::sum, square});
  add("ReduceLogSum", {Combine::sum, {}, logarithm});
  add("GlobalAveragePool", {.combine = Combine::sum, .averages = true, .is_pool = true});
  add("GlobalMaxPool", {.combine = Combine::max, .is_pool = true});
  registry["ReduceLogSumExp"] = std::make_shared<LogSumExpOperator>();
  registry["ArgMax"] = std::make_shared<ArgOperator>(Combine::max);
  registry["ArgMin"] = std::make_shared<ArgOperator>(Combine::min);
}

}  // namespace texelnet::layers
