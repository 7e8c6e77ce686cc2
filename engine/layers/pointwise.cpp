#include "layers/pointwise.hpp"

#include <algorithm>

#include "core/data_type.hpp"

namespace texelnet::layers {
namespace {

template <class Number, class Function>
std::vector<Number> apply_broadcast(const Function& function, const std::vector<std::vector<Number>>& operands,
                                    const std::vector<Tensor>& tensors, const Shape& shape) {
  std::vector<Shape> strides;
  for (const Tensor& tensor : tensors) strides.push_back(broadcast_strides(tensor.shape(), rank_of(shape)));

  std::vector<Number> result(element_count(shape));
  Shape position(shape.size());
  for (Number& element : result) {
    std::array<Number, 3> values{};
    for (std::size_t i = 0; i < operands.size(); ++i) values[i] = operands[i][offset_of(position, strides[i])];
    element = function(values[0], values[1], values[2]);
    advance(position, shape);
  }
  return result;
}

Tensor evaluate_formula(const Formula& formula, const std::vector<Tensor>& operands, const Operand& output) {
  const auto is_real = [](const Tensor& tensor) { return is_floating(tensor.type()); };
  if (formula.exact != nullptr && std::none_of(operands.begin(), operands.end(), is_real)) {
    std::vector<Integers> values;
    for (const Tensor& operand : operands) {
      const Tensor widened = operand.cast(DataType::int64);
      values.emplace_back(widened.integers().begin(), widened.integers().end());
    }
    return Tensor::from_integers(output.shape(), apply_broadcast(formula.exact, values, operands, output.shape()));
  }
  std::vector<std::vector<double>> values(operands.size());
  std::transform(operands.begin(), operands.end(), values.begin(), doubles_of);
  return tensor_like(output, apply_broadcast(formula.real, values, operands, output.shape()));
}

// Applies `function` to all the operands at once, or, for a formula that takes any number, to two at a time.
template <class Item, class Function>
Item apply_formula(const Formula& formula, const std::vector<Item>& operands, const Function& function) {
  if (formula.inputs != Signature::many) return function(operands);
  Item result = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) result = function({result, operands[i]});
  return result;
}

}  // namespace

Signature Pointwise::signature() const {
  return {.min_inputs = formula_.inputs == Signature::many ? 1 : formula_.inputs, .max_inputs = formula_.inputs};
}

bool Pointwise::only_picks(const Call& /*call*/) const {
  return formula_.role == ir::Role::choice || formula_.role == ir::Role::limit;
}

DataType Pointwise::result_type(const Call& call) const {
  return formula_.role == ir::Role::test ? DataType::boolean : call.type();
}

Tensor Pointwise::implied_operand(const Call& call, int position) const {
  const Parameter parameter = formula_.parameters.at(position - formula_.inputs);
  return {{}, {call.attributes.real(parameter.attribute, parameter.fallback)}};
}

int Pointwise::operand_count(const Call& call) const {
  if (formula_.inputs == Signature::many) return call.count();
  const auto is_set = [](const Parameter& parameter) { return parameter.attribute != nullptr; };
  return formula_.inputs +
         static_cast<int>(std::count_if(formula_.parameters.begin(), formula_.parameters.end(), is_set));
}

std::vector<Operand> Pointwise::infer(const Call& call) const {
  Sizes shape;
  for (int i = 0; i < operand_count(call); ++i) {
    shape = broadcast_shapes(shape, call.has(i) ? call.sizes(i) : implied_operand(call, i).shape());
  }
  return {{shape, result_type(call)}};
}

std::vector<const Term*> Pointwise::lower(const Lowering& lowering) const {
  const Call& call = lowering.call;
  const Formula chosen = formula(call);
  std::vector<const Term*> operands(operand_count(call));
  for (int i = 0; i < operand_count(call); ++i) {
    operands[i] = call.has(i) ? lowering.input(i) : lowering.terms.constant(implied_operand(call, i));
  }
  return {apply_formula(chosen, operands, [&](const std::vector<const Term*>& some) {
    ir::Expression expression{chosen.glsl, chosen.cost, chosen.role, chosen.bounds};
    if (chosen.glsl_near_limit != nullptr && is_wide_integer(call.type()) &&
        chosen.bounds(some[0]->bounds, some[1]->bounds, {}).largest_size() > max_exact_integer) {
      expression.glsl = chosen.glsl_near_limit;
    }
    return lowering.terms.pointwise(expression, some);
  })};
}

std::vector<Tensor> Pointwise::reference(const Call& call, const std::vector<Operand>& outputs) const {
  const Formula chosen = formula(call);
  std::vector<Tensor> operands(operand_count(call));
  for (int i = 0; i < operand_count(call); ++i) operands[i] = call.has(i) ? call.value(i) : implied_operand(call, i);
  return {apply_formula(chosen, operands,
                        [&](const std::vector<Tensor>& some) { return evaluate_formula(chosen, some, outputs[0]); })};
}

std::optional<std::vector<Sizes>> Pointwise::follow_sizes(const Call& call, const std::vector<Operand>& outputs) const {
  const SizeFunction function = formula(call).of_sizes;
  if (function == nullptr) return std::nullopt;
  std::vector<Sizes> operands;
  for (int i = 0; i < operand_count(call); ++i) {
    if (!call.has(i)) return std::nullopt;
    const Sizes given = call.numbers(i);
    // A stand-in for "no end" could overflow.
    const auto is_huge = [](const Size& size) {
      return size.usual() > 4 * max_elements || size.usual() < -4 * max_elements;
    };
    if (std::any_of(given.begin(), given.end(), is_huge)) return std::nullopt;
    Sizes& spread = operands.emplace_back();
    for_each_broadcast(call.shape(i), outputs[0].shape(),
                       [&](Index /*to*/, Index from) { spread.push_back(given[from]); });
  }
  return std::vector<Sizes>{apply_formula(formula_, operands, [&](const std::vector<Sizes>& some) {
    Sizes results;
    for (std::size_t i = 0; i < some[0].size(); ++i) {
      results.push_back(function(some[0][i], some.size() > 1 ? some[1][i] : 0, some.size() > 2 ? some[2][i] : 0));
    }
    return results;
  })};
}

void add_formulas(Registry& registry, std::span<const Formula> formulas) {
  for (const Formula& formula : formulas) registry[formula.op] = std::make_shared<Pointwise>(formula);
}

}  // namespace texelnet::layers
