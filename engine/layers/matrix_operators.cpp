#include "layers/matrix_operators.hpp"

#include <numeric>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/matrix_kernel.hpp"
#include "shaders.hpp"

namespace texelnet::layers {
namespace {

struct LookupKernel final : ir::Kernel {
  explicit LookupKernel(const WeightMatrix& matrix) : tables({matrix}) {}

  MatrixTables tables;

  ir::KernelTraits traits() const override { return {.has_variants = true, .has_weights = true}; }

  std::vector<ir::Variant> variants(const ir::Situation& situation) const override {
    return {tables.variant_for({1, 1}, situation)};
  }

  KernelCode write(ir::Accessors& accessors, const ir::Variant& variant) const override {
    ir::Bindings bindings = tables.bindings(accessors, variant);
    bindings.insert({{"indices", accessors.fetch(0, ir::Form::element)},
                     {"rows", tables.outputs()},
                     {"group_size", tables.first().group_size},
                     {"code_mask", tables.inputs_in_step() == 4 ? "255u" : "15u"}});
    return {KernelCode::Computes::slice, shaders::matrix_lookup, bindings};
  }
};

class MatrixLookup final : public GpuOperator {
 public:
  MatrixLookup(WeightMatrix matrix, bool forgives) : matrix_(std::move(matrix)), forgives_(forgives) {}

  Signature signature() const override { return {.index_inputs = {0}}; }

  std::vector<Operand> infer(const Call& call) const override {
    require(!is_floating(call.type()), "its indices are ", call.type(), ", not integers");
    Sizes shape = call.sizes();
    shape.emplace_back(matrix_.inputs);
    return {{shape, (matrix_.is_real() ? matrix_.codes : matrix_.scales).type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    require_exact_positions(matrix_.outputs);
    if (!forgives_) terms.check_indices(lowering.input(0), matrix_.outputs);
    const Size count = element_count(lowering.call.sizes());
    const Term* indices = terms.with_rule(PrecisionRule::fp32, terms.reshape(lowering.input(0), {1, 1, count}));
    return {terms.from_columns(terms.kernel(LookupKernel(matrix_), {1, matrix_.inputs, count}, {indices}),
                               lowering.output_shape())};
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const CodeReader reader(matrix_);
    std::vector<float> values;
    for (const Index index : call.integers(0)) {
      const bool is_inside = index >= -matrix_.outputs && index < matrix_.outputs;
      require(is_inside || forgives_, "the index ", index, " is outside an axis of ", matrix_.outputs);
      for (Index i = 0; i < matrix_.inputs; ++i)
        values.push_back(is_inside ? reader.weight(floor_mod(index, matrix_.outputs), i) : 0);
    }
    return {Tensor(outputs[0].shape(), std::move(values))};
  }

 private:
  WeightMatrix matrix_;
  bool forgives_;
};

}  // namespace

std::vector<Operand> ProductWithMatrices::infer(const Call& call) const {
  std::vector<Operand> outputs;
  for (const WeightMatrix& matrix : matrices) {
    Sizes shape = call.sizes();
    require(!shape.empty() && shape.back() == matrix.inputs, "it cannot multiply ", shape, " by ",
            Shape{matrix.inputs, matrix.outputs});
    require(matrix.gives_integers() ? size_of(call.type()) == 1 : is_floating(call.type()), "its input cannot be ",
            call.type());
    if (call.has(1)) require_broadcast(call.sizes(1), shape);
    shape.back() = matrix.outputs;
    outputs.push_back({shape, matrix.gives_integers() ? DataType::int32 : call.type()});
  }
  return outputs;
}

std::vector<const Term*> ProductWithMatrices::lower(const Lowering& lowering) const {
  ir::Terms& terms = lowering.terms;
  const Call& call = lowering.call;
  const std::size_t first_term = terms.all().size();
  const Term* x = lowering.input(0);
  if (call.has(1))
    x = terms.pointwise({"$a - $b", 1, ir::Role::difference, bounds::difference}, {x, lowering.input(1)});
  const Term* columns = terms.to_columns(x);
  for (std::size_t i = first_term; matrices[0].gives_integers() && i < terms.all().size(); ++i) {
    terms.with_rule(PrecisionRule::small_integer, &terms.all()[i]);
  }

  InputNorm norm;
  if (call.has(2)) norm = {terms.reshape(lowering.input(2), columns->shape), call.attributes.real("epsilon", 1e-5F)};
  const Term* all =
      multiply_columns(terms, columns, std::make_shared<MatrixTables>(matrices), norm, lowering.counts_every_digit);
  std::vector<const Term*> results;
  Size first = 0;
  for (const Operand& output : lowering.outputs) {
    const Term* own = terms.crop(all, {0, first, 0}, {1, output.sizes.back(), columns->shape[2]});
    results.push_back(terms.from_columns(own, output.sizes));
    first += round_up(output.sizes.back(), 4);
  }
  return results;
}

double ProductWithMatrices::steps(const Call& /*call*/, const Sizes& output) const {
  return steps_for_each(output, matrices[0].inputs);
}

// Only the compiler joins matrices or adds a norm, and it runs no reference.
std::vector<Tensor> ProductWithMatrices::reference(const Call& call, const std::vector<Operand>& outputs) const {
  const CodeReader reader(matrices[0]);
  const WeightMatrix& matrix = reader.matrix;
  std::vector<double> x = doubles_of(call.value());
  if (call.has(1)) {
    const std::vector<double> zero_points = doubles_of(call.value(1));
    for_each_broadcast(call.shape(1), call.shape(), [&](Index to, Index from) { x[to] -= zero_points[from]; });
  }
  std::vector<double> sums(element_count(outputs[0].shape()));
  std::vector<double> column(matrix.inputs);
  for (Index output = 0; output < matrix.outputs; ++output) {
    for (Index i = 0; i < matrix.inputs; ++i) column[i] = reader.weight(output, i);
    for (Index row = 0; row * matrix.inputs < std::ssize(x); ++row) {
      sums[row * matrix.outputs + output] =
          std::inner_product(column.begin(), column.end(), &x[row * matrix.inputs], 0.0);
    }
  }
  return {tensor_like(outputs[0], sums)};
}

std::shared_ptr<const graph::Operator> lookup_in(WeightMatrix matrix, bool forgives) {
  return std::make_shared<MatrixLookup>(std::move(matrix), forgives);
}

}  // namespace texelnet::layers
