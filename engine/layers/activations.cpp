// Functions of one tensor. A new one is a row in the table.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/data_type.hpp"
#include "layers/pointwise.hpp"

namespace texelnet::layers {
namespace {

using ir::Role;

constexpr int costly = ir::Terms::costly;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CPU(result) [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return result; }

// clang-format off
const std::array activations = std::to_array<Formula>({
    bounded(bounds::rectified, with_role(Role::limit, {"Relu", "max($a, 0.0)", 1, CPU(std::max(a, 0.0))})),
    {"LeakyRelu", "tn_select(lessThan($a, vec4(0.0)), $a * $b, $a)", 3, CPU(a < 0 ? a * b : a), {{{"alpha", 0.01F}}}},
    {"ThresholdedRelu", "tn_select(greaterThan($a, $b), $a, vec4(0.0))", 2, CPU(a > b ? a : 0), {{{"alpha", 1}}}},
    {"Elu", "max($a, 0.0) + $b * (exp(min($a, 0.0)) - 1.0)", costly, CPU(a < 0 ? b * std::expm1(a) : a),
     {{{"alpha", 1}}}},
    {"Selu", "$c * (max($a, 0.0) + $b * (exp(min($a, 0.0)) - 1.0))", costly, CPU(c * (a < 0 ? b * std::expm1(a) : a)),
     {{{"alpha", 1.67326319F}, {"gamma", 1.05070102F}}}},
    {"Celu", "max($a, 0.0) + $b * (exp(min($a, 0.0) / $b) - 1.0)", costly, CPU(a < 0 ? b * std::expm1(a / b) : a),
     {{{"alpha", 1}}}},
    bounded(bounds::fraction, {"Sigmoid", "tn_sigmoid($a)", costly, CPU(sigmoid(a))}),
    {"HardSigmoid", "clamp($a * $b + $c, 0.0, 1.0)", 3, CPU(std::clamp(a * b + c, 0.0, 1.0)),
     {{{"alpha", 0.2F}, {"beta", 0.5F}}}},
    {"HardSwish", "$a * clamp($a * (1.0 / 6.0) + 0.5, 0.0, 1.0)", 4, CPU(a * std::clamp(a / 6 + 0.5, 0.0, 1.0))},
    {"SiLU", "$a * tn_sigmoid($a)", costly, CPU(a * sigmoid(a))},
    {"Mish", "$a * tn_tanh(tn_softplus($a))", costly, CPU(a * std::tanh(softplus(a)))},
    bounded(bounds::signed_fraction, {"Tanh", "tn_tanh($a)", costly, CPU(std::tanh(a))}),
    {"Softplus", "tn_softplus($a)", costly, CPU(softplus(a))},
    {"Softsign", "$a / (1.0 + abs($a))", costly, CPU(a / (1 + std::abs(a)))},
    with_role(Role::exponential, {"Exp", "exp($a)", costly, CPU(std::exp(a))}),
    {"Log", "log($a)", costly, CPU(std::log(a))},
    {"Sqrt", "sqrt($a)", costly, CPU(std::sqrt(a))},
    {"Reciprocal", "1.0 / $a", costly, CPU(1 / a)},
    {"Erf", "tn_erf($a)", costly, CPU(std::erf(a))},
    bounded(bounds::floored, {"Floor", "floor($a)", 1, CPU(std::floor(a))}),
    bounded(bounds::ceiled, {"Ceil", "ceil($a)", 1, CPU(std::ceil(a))}),
    // Counted as costly, so that it runs before its operand is rounded to fp16 rather than after.
    bounded(bounds::rounded, {"Round", "roundEven($a)", costly, CPU(std::nearbyint(a))}),
    bounded(bounds::sign, {"Sign", "sign($a)", 2, CPU(a > 0 ? 1 : a < 0 ? -1 : a)}),
    with_role(Role::periodic, {"Sin", "tn_sine($a, 0.0)", costly, CPU(std::sin(a))}),
    with_role(Role::periodic, {"Cos", "tn_sine($a, 0.5)", costly, CPU(std::cos(a))}),
    with_role(Role::periodic, {"Tan", "tn_sine($a, 0.0) / tn_sine($a, 0.5)", costly, CPU(std::tan(a))}),
    {"Atan", "atan($a)", costly, CPU(std::atan(a))},
});

const Formula exact_gelu{"Gelu", "0.5 * $a * (1.0 + tn_erf($a * 0.70710678))", costly,
                         CPU(a * std::erfc(-a / std::numbers::sqrt2) / 2)};
const Formula tanh_gelu{"Gelu", "$a * tn_sigmoid($a * (1.59576912 + 0.07135482 * $a * $a))", costly,
                        CPU(a * sigmoid(std::sqrt(8 / std::numbers::pi) * (a + 0.044715 * a * a * a)))};
const Formula clip{"Clip", "min(max($a, $b), $c)", 2, CPU(std::min(std::max(a, b), c)), {}, 3,
                   [](Index a, Index b, Index c) { return std::min(std::max(a, b), c); }, Role::limit,
                   bounds::clipped, nullptr, of_sizes::clipped};
// clang-format on

#undef CPU

class GeluOperator : public Pointwise {
 public:
  GeluOperator() : Pointwise(exact_gelu) {}
  void check(const graph::Attributes& attributes) const override { approximates(attributes); }

 private:
  static bool approximates(const graph::Attributes& attributes) {
    return attributes.choice("approximate", {"none", "tanh"}) == 1;
  }
  Formula formula(const Call& call) const override { return approximates(call.attributes) ? tanh_gelu : exact_gelu; }
};

class ClipOperator : public Pointwise {
 public:
  ClipOperator() : Pointwise(clip) {}
  Signature signature() const override { return {.max_inputs = 3}; }

 private:
  Tensor implied_operand(const Call& call, int position) const override {
    const int sign = position == 1 ? -1 : 1;
    if (!is_floating(call.type())) return Tensor::from_integers({}, {sign * std::numeric_limits<Index>::max()});
    return {{}, {static_cast<float>(sign) * std::numeric_limits<float>::max()}};
  }
};

class CastOperator : public GpuOperator {
 public:
  explicit CastOperator(bool like) : like_(like) {}

  Signature signature() const override { return {.min_inputs = like_ ? 2 : 1, .max_inputs = like_ ? 2 : 1}; }

  void check(const graph::Attributes& attributes) const override {
    if (!like_) data_type_from_number(attributes.integer("to"));
  }

  bool only_picks(const Call& call) const override { return size_of(type_of(call)) > 2; }

  std::vector<Operand> infer(const Call& call) const override { return {{call.sizes(), type_of(call)}}; }

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override {
    Sizes numbers = call.numbers(0);
    for (Size& number : numbers) number = outputs[0].type == DataType::boolean ? min(max(number, -number), 1) : number;
    return std::vector<Sizes>{numbers};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const DataType to = lowering.outputs[0].type;
    const Term* source = lowering.input(0);
    const bool keeps_integers = !is_floating(lowering.call.type()) && is_wide_integer(to);
    if (to == lowering.call.type() || to == DataType::float32 || to == DataType::float64 || keeps_integers) {
      return {source};
    }
    ir::Terms& terms = lowering.terms;
    if (to == DataType::boolean)
      return {terms.pointwise("vec4(notEqual($a, $b))", {source, terms.scalar(0)}, 1, Role::test)};
    // Rounding multiplies by nearly 1, and keeps a NaN.
    if (to == DataType::float16) return {terms.pointwise("tn_round_to_half($a)", {source}, 3, Role::product)};
    if (to == DataType::bfloat16) return {terms.pointwise("tn_round_to_bfloat($a)", {source}, 3, Role::product)};
    const Term* whole = size_of(to) > 2 ? terms.pointwise({"trunc($a)", 1, Role::other, bounds::truncated}, {source})
                                        : wrapped(terms, source, to);
    return {terms.with_exact_operand(0, whole)};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& /*outputs*/) const override {
    return {call.value()};
  }

 private:
  DataType type_of(const Call& call) const {
    return like_ ? call.type(1) : data_type_from_number(call.attributes.integer("to"));
  }

  bool like_;
};

}  // namespace

void add_activations(Registry& registry) {
  add_formulas(registry, activations);
  registry["Gelu"] = std::make_shared<GeluOperator>();
  registry["Clip"] = std::make_shared<ClipOperator>();
  registry["Cast"] = std::make_shared<CastOperator>(false);
  registry["CastLike"] = std::make_shared<CastOperator>(true);
}

}  // namespace texelnet::layers
