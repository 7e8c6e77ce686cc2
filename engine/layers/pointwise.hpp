#pragma once

#include <array>
#include <string>

#include "layers/bounds_rules.hpp"
#include "layers/lowering.hpp"
#include "layers/registry.hpp"
#include "layers/size_arithmetic.hpp"

namespace texelnet::layers {

// A number that a layer takes from an attribute.
struct Parameter {
  const char* attribute = nullptr;
  float fallback = 0;
};

// A layer that treats each element alone. Its operands are a, b and c: the inputs, and then the parameters.
struct Formula {
  const char* op;
  const char* glsl;  // Functions called tn_* are in shaders/pointwise.glsl.
  int cost;          // In simple operations.
  double (*real)(double a, double b, double c);
  std::array<Parameter, 2> parameters = {};
  int inputs = 1;                                       // With Signature::many, it is folded over them.
  Index (*exact)(Index a, Index b, Index c) = nullptr;  // For integers, where doubles would not do.
  ir::Role role = ir::Role::other;
  ir::BoundsRule bounds = nullptr;
  const char* glsl_near_limit = nullptr;  // For integers that may pass max_exact_integer.
  SizeFunction of_sizes = nullptr;        // For shape arithmetic.
};

constexpr Formula bounded(ir::BoundsRule bounds, Formula formula) {
  formula.bounds = bounds;
  return formula;
}

constexpr Formula on_sizes(SizeFunction function, Formula formula) {
  formula.of_sizes = function;
  return formula;
}

constexpr Formula with_role(ir::Role role, Formula formula) {
  formula.role = role;
  return formula;
}

// The operator of a formula. Subclasses choose the formula, or supply operands, from the call.
class Pointwise : public GpuOperator {
 public:
  explicit Pointwise(const Formula& formula) : formula_(formula) {}

  Signature signature() const override;
  bool is_pointwise() const override { return true; }
  bool only_picks(const Call& call) const override;
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<const Term*> lower(const Lowering& lowering) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;

  std::optional<std::vector<Sizes>> follow_sizes(const Call& call, const std::vector<Operand>& outputs) const override;

 protected:
  virtual Formula formula(const Call& /*call*/) const { return formula_; }
  virtual DataType result_type(const Call& call) const;

  // Stands in for an operand that is not among the inputs.
  virtual Tensor implied_operand(const Call& call, int position) const;

 private:
  int operand_count(const Call& call) const;
  Formula formula_;
};

void add_formulas(Registry& registry, std::span<const Formula> formulas);

}  // namespace texelnet::layers
