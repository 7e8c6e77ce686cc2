#include "layers/quantised_matrix.hpp"

#include <numeric>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/packed_kernel.hpp"

namespace texelnet::layers {
namespace {

class QuantisedProduct : public GpuOperator {
 public:
  explicit QuantisedProduct(QuantisedMatrix matrix) : weights_(std::move(matrix)) {}

  Signature signature() const override { return {.max_inputs = 2}; }

  std::vector<Operand> infer(const Call& call) const override {
    const QuantisedMatrix& matrix = weights_.matrix;
    Sizes shape = call.sizes();
    require(!shape.empty() && shape.back() == matrix.inputs, "it cannot multiply ", shape, " by ",
            Shape{matrix.inputs, matrix.outputs});
    require(matrix.scales ? is_floating(call.type()) : size_of(call.type()) == 1, "its input cannot be ", call.type());
    if (call.has(1)) require_broadcast(call.sizes(1), shape);
    shape.back() = matrix.outputs;
    return {{shape, matrix.scales ? call.type() : DataType::int32}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    ir::Terms& terms = lowering.terms;
    const QuantisedMatrix& matrix = weights_.matrix;
    const Size count = element_count(lowering.call.sizes()) / matrix.inputs;
    const std::size_t first_term = terms.all().size();
    const Term* x = lowering.input(0);
    if (lowering.call.has(1))
      x = terms.pointwise({"$a - $b", 1, ir::Role::difference, bounds::difference}, {x, lowering.input(1)});

    // Rows become pixels, which share the work of unpacking each weight.
    const Term* columns = terms.transpose(terms.reshape(x, {count, matrix.inputs}), {1, 0});
    const Term* pixels = padded_to_steps(terms, terms.reshape(columns, {1, matrix.inputs, count}), matrix);
    for (std::size_t i = first_term; !matrix.scales && i < terms.all().size(); ++i) {
      terms.with_rule(PrecisionRule::small_integer, &terms.all()[i]);
    }
    const Term* sums =
        terms.reshape(multiply_packed(terms, pixels, weights_, lowering.counts_every_digit), {matrix.outputs, count});
    return {terms.reshape(terms.transpose(sums, {1, 0}), lowering.output_shape())};
  }

  double steps(const Call& /*call*/, const Sizes& output) const override {
    return steps_for_each(output, weights_.matrix.inputs);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const QuantisedMatrix& matrix = weights_.matrix;
    std::vector<double> x = doubles_of(call.value());
    if (call.has(1)) {
      const std::vector<double> zero_points = doubles_of(call.value(1));
      for_each_broadcast(call.shape(1), call.shape(), [&](Index to, Index from) { x[to] -= zero_points[from]; });
    }
    std::vector<double> sums(element_count(outputs[0].shape()));
    std::vector<double> column(matrix.inputs);
    for (Index output = 0; output < matrix.outputs; ++output) {
      for (Index i = 0; i < matrix.inputs; ++i) {
        const Index group = i / matrix.group_size;
        column[i] = (weights_.code(output, i) - weights_.zero_point(output, group)) * weights_.scale(output, group);
      }
      for (Index row = 0; row * matrix.inputs < std::ssize(x); ++row) {
        sums[row * matrix.outputs + output] =
            std::inner_product(column.begin(), column.end(), &x[row * matrix.inputs], 0.0);
      }
    }
    return {tensor_like(outputs[0], sums)};
  }

 private:
  CodeReader weights_;
};

}  // namespace

CodeReader::CodeReader(QuantisedMatrix given)
    : matrix(std::move(given)),
      bytes_(detail::TensorAccess::packed(matrix.codes).data()),
      shift_(matrix.codes.type() == DataType::int8 ? 128 : 0),
      zero_points_(matrix.zero_points),
      scales_(matrix.scales ? matrix.scales : Tensor({}, {1})) {}

float CodeReader::zero_point(Index output, Index group) const {
  return zero_points_[matrix.zero_points.size() == 1 ? 0 : output * matrix.groups() + group] +
         static_cast<float>(shift_);
}

float CodeReader::scale(Index output, Index group) const {
  return scales_[matrix.scales ? output * matrix.groups() + group : 0];
}

std::shared_ptr<const graph::Operator> product_with(QuantisedMatrix matrix) {
  return std::make_shared<QuantisedProduct>(std::move(matrix));
}

}  // namespace texelnet::layers
