// Arithmetic, comparisons and logic, with broadcasting. They are exact on integers, which shapes are made of.

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "layers/pointwise.hpp"

namespace texelnet::layers {
namespace {

using ir::Role;

// Unsigned arithmetic wraps where signed arithmetic would be undefined.
std::uint64_t wrapping(Index value) { return static_cast<std::uint64_t>(value); }

Index whole_quotient(Index a, Index b) {
  require(b != 0, "an integer is divided by zero");
  return b == -1 ? static_cast<Index>(0 - wrapping(a)) : a / b;
}

Index whole_remainder(Index a, Index b) { return static_cast<Index>(wrapping(a) - wrapping(whole_quotient(a, b)) * b); }

Index whole_power(Index base, Index exponent) {
  if (exponent < 0 && base != 1 && base != -1) return whole_quotient(0, base);
  std::uint64_t result = 1;
  std::uint64_t square = wrapping(base);
  for (std::uint64_t bits = wrapping(exponent); bits != 0; bits >>= 1, square *= square) {
    if ((bits & 1) != 0) result *= square;
  }
  return static_cast<Index>(result);
}

template <class Number>
Number with_sign_of(Number divisor, Number rest) {
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

constexpr Formula as(Role role, ir::BoundsRule rule, SizeFunction sized, const Formula& formula) {
  return on_sizes(sized, bounded(rule, with_role(role, formula)));
}

constexpr Formula near_limit(const char* glsl, Formula formula) {
  formula.glsl_near_limit = glsl;
  return formula;
}

#define ON(Number, result) \
  [](Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c) { return static_cast<Number>(result); }
#define ROW(op, glsl, cost, inputs, real, exact) \
  Formula { op, glsl, cost, ON(double, real), {}, inputs, ON(Index, exact) }
#define SAME(op, glsl, cost, inputs, result) ROW(op, glsl, cost, inputs, result, result)
#define SUM(op, inputs)              \
  near_limit("tn_whole_sum($a, $b)", \
             as(Role::sum, bounds::sum, of_sizes::sum, ROW(op, "$a + $b", 1, inputs, a + b, wrapping(a) + b)))
#define TEST(op, glsl, inputs, sized, result) \
  on_sizes(sized, Formula{op, glsl, 1, ON(double, result), {}, inputs, ON(Index, result), Role::test})

// clang-format off
const std::array plain_arithmetic{
    as(Role::product, bounds::negated, of_sizes::negated,
       ROW("Neg", "-$a", 1, 1, -a, 0 - wrapping(a))),
    as(Role::product, bounds::absolute, of_sizes::absolute,
       ROW("Abs", "abs($a)", 1, 1, std::abs(a), a < 0 ? 0 - wrapping(a) : wrapping(a))),
    SUM("Sum", Signature::many),
    as(Role::limit, bounds::least, of_sizes::least,
       SAME("Min", "min($a, $b)", 1, Signature::many, std::min(a, b))),
    as(Role::limit, bounds::greatest, of_sizes::greatest,
       SAME("Max", "max($a, $b)", 1, Signature::many, std::max(a, b))),
    Formula{"PRelu", "tn_select(lessThan($a, vec4(0.0)), $a * $b, $a)", 3, ON(double, a < 0 ? a * b : a), {}, 2},
    TEST("Equal", "tn_truth(equal($a, $b))", 2, of_sizes::is_equal, a == b),
    TEST("Less", "tn_truth(lessThan($a, $b))", 2, of_sizes::is_less, a < b),
    TEST("LessOrEqual", "tn_truth(lessThanEqual($a, $b))", 2, of_sizes::is_at_most, a <= b),
    TEST("Greater", "tn_truth(greaterThan($a, $b))", 2, of_sizes::is_greater, a > b),
    TEST("GreaterOrEqual", "tn_truth(greaterThanEqual($a, $b))", 2, of_sizes::is_at_least, a >= b),
    TEST("IsNaN", "vec4(isnan($a))", 1, nullptr, std::isnan(a)),
    TEST("Not", "1.0 - $a", 1, of_sizes::is_false, a == 0),
    TEST("And", "$a * $b", 2, of_sizes::least, a != 0 && b != 0),
    TEST("Or", "max($a, $b)", 2, of_sizes::greatest, a != 0 || b != 0),
    TEST("Xor", "abs($a - $b)", 2, of_sizes::differs, (a != 0) != (b != 0)),
};
const Formula addition = SUM("Add", 2);
const Formula subtraction = near_limit(
    "tn_whole_sum($a, -$b)",
    as(Role::difference, bounds::difference, of_sizes::difference, ROW("Sub", "$a - $b", 1, 2, a - b, wrapping(a) - b)));
const Formula multiplication = near_limit(
    "tn_whole_product($a, $b)",
    as(Role::product, bounds::product, of_sizes::product, ROW("Mul", "$a * $b", 1, 2, a * b, wrapping(a) * b)));
const Formula division = as(Role::product, bounds::quotient, of_sizes::truncated_quotient,
                            ROW("Div", "$a / $b", 2, 2, a / b, whole_quotient(a, b)));
const Formula truncated_rest = as(Role::other, bounds::truncated_rest, of_sizes::truncated_rest,
                                  ROW("Mod", "tn_fmod($a, $b)", 8, 2, std::fmod(a, b), whole_remainder(a, b)));
const Formula floored_rest = as(Role::other, bounds::floored_rest, of_sizes::floored_rest,
                                ROW("Mod", "tn_floored(tn_fmod($a, $b), $b)", 8, 2, with_sign_of(b, std::fmod(a, b)),
                                    with_sign_of(b, whole_remainder(a, b))));
const Formula selection =
    as(Role::choice, bounds::selected, of_sizes::selected,
       SAME("Where", "tn_select(bvec4($a), $b, $c)", 2, 3, a != 0 ? b : c));
const Formula power = ROW("Pow", "tn_pow($a, $b)", ir::Terms::costly, 2, std::pow(a, b), whole_power(a, b));
// clang-format on

#undef ON
#undef ROW
#undef SAME
#undef SUM
#undef TEST

ir::Bounds last_16_bits(const ir::Bounds& /*a*/, const ir::Bounds& /*b*/, const ir::Bounds& /*c*/) {
  return ir::Bounds::of(DataType::uint16);
}

// Add, Sub, Mul and Div, which fold into a convolution when the other operand is one constant for each channel.
class FoldingArithmetic : public Pointwise {
 public:
  explicit FoldingArithmetic(const Formula& formula) : Pointwise(formula), row_(formula) {}

  std::optional<graph::ChannelAffine> as_affine(const Call& call) const override {
    const int constant = call.value(0) ? 0 : 1;
    const Sizes& shape = call.sizes(1 - constant);
    if (!is_floating(call.type())) return std::nullopt;
    if (!call.value(constant) || shape.size() < 2 || call.rank(constant) > rank_of(shape)) return std::nullopt;
    if ((divides() && constant == 0) || shape[1].is_open()) return std::nullopt;
    const std::vector<float> values = call.floats(constant);
    const Index count = std::ssize(values);
    if (count != 1 && (count != shape[1] || with_rank(call.shape(constant), rank_of(shape))[1] != count)) {
      return std::nullopt;
    }
    graph::ChannelAffine affine;
    for (Index channel = 0; channel < shape[1].fixed(); ++channel) {
      const double value = values[channel % count];
      const auto at = [&](double x) { return constant == 0 ? row_.real(value, x, 0) : row_.real(x, value, 0); };
      const bool shifts = row_.real == addition.real || row_.real == subtraction.real;
      const double sign = row_.real == subtraction.real && constant == 0 ? -1 : 1;
      affine.shift.push_back(static_cast<float>(at(0)));
      affine.scale.push_back(static_cast<float>(shifts ? sign : at(1)));
      if (!std::isfinite(affine.scale.back() + affine.shift.back())) return std::nullopt;
    }
    return affine;
  }

 private:
  bool divides() const { return row_.real == division.real; }

  Formula formula(const Call& call) const override {
    Formula chosen = row_;
    if (is_floating(call.type())) return chosen;
    if (divides()) {
      chosen.glsl = "tn_whole_quotient($a, $b)";
      chosen.cost = ir::Terms::costly;
      chosen = as(Role::quotient, bounds::whole_quotient, of_sizes::truncated_quotient, chosen);
    } else if (row_.real == multiplication.real && size_of(call.type()) == 2) {
      chosen.glsl = "vec4(ivec4($a) * ivec4($b) & 65535)";  // A float would lose the bits that count.
      chosen.bounds = last_16_bits;
    }
    return chosen;
  }

  Formula row_;
};

class ModOperator : public Pointwise {
 public:
  ModOperator() : Pointwise(floored_rest) {}

 private:
  Formula formula(const Call& call) const override {
    const bool truncates = call.attributes.flag("fmod");
    Formula chosen = truncates ? truncated_rest : floored_rest;
    if (is_floating(call.type())) return chosen;
    chosen.glsl = truncates ? "tn_whole_rest($a, $b)" : "tn_floored(tn_whole_rest($a, $b), $b)";
    return with_role(Role::quotient, chosen);
  }
};

class PowOperator : public Pointwise {
 public:
  PowOperator() : Pointwise(power) {}

 private:
  Formula formula(const Call& call) const override {
    Formula chosen = power;
    if (!is_floating(call.type())) {
      chosen.glsl = size_of(call.type()) > 2 ? "tn_whole_power($a, $b)" : "tn_short_power($a, $b)";
    } else if (call.value(1).size() == 1 && call.floats(1)[0] == 2) {
      chosen.glsl = "$a * $a";
      chosen.cost = 1;
    }
    return chosen;
  }
};

class WhereOperator : public Pointwise {
 public:
  WhereOperator() : Pointwise(selection) {}

 private:
  DataType result_type(const Call& call) const override { return call.type(1); }
};

class MeanOperator : public Pointwise {
 public:
  MeanOperator() : Pointwise(sum()) {}

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Term* count = lowering.terms.scalar(static_cast<float>(lowering.call.count()));
    return {lowering.terms.pointwise("$a / $b", {Pointwise::lower(lowering)[0], count})};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    std::vector<double> values = doubles_of(Pointwise::reference(call, outputs)[0]);
    for (double& value : values) value /= call.count();
    return {tensor_like(outputs[0], values)};
  }

 private:
  static Formula sum() {
    Formula formula = addition;
    formula.inputs = Signature::many;
    formula.of_sizes = nullptr;
    return formula;
  }
};

}  // namespace

void add_arithmetic(Registry& registry) {
  add_formulas(registry, plain_arithmetic);
  for (const Formula& formula : {addition, subtraction, multiplication, division}) {
    registry[formula.op] = std::make_shared<FoldingArithmetic>(formula);
  }
  registry["Mod"] = std::make_shared<ModOperator>();
  registry["Pow"] = std::make_shared<PowOperator>();
  registry["Where"] = std::make_shared<WhereOperator>();
  registry["Mean"] = std::make_shared<MeanOperator>();
}

}  // namespace texelnet::layers
