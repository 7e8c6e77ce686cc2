// MatMul and Gemm. With constant weights they are 1x1 convolutions.

#include <algorithm>

#include "layers/convolution.hpp"
#include "layers/matmul_kernel.hpp"
#include "layers/registry.hpp"

namespace texelnet::layers {
namespace {

// batch x rows x inner, times batch x inner x columns.
struct Product {
  Sizes batch;
  Size rows;
  Size inner;
  Size columns;

  Sizes with_batch(const Size& first, const Size& second) const {
    Sizes shape = batch;
    shape.insert(shape.end(), {first, second});
    return shape;
  }
};

// Multiplies the last axis of `rows` by a matrix, and gives that in this `shape`.
const Term* multiply_by_weights(ir::Terms& terms, const Term* rows, const Sizes& shape, Tensor weights,
                                bool has_outputs_last, graph::ChannelAffine affine) {
  const Index inputs = rows->shape.back().fixed();
  const Size count = element_count(rows->shape) / inputs;
  const Index outputs = std::ssize(affine.scale);
  Convolution convolution{{}, inputs, outputs, 1, std::move(weights), std::move(affine)};
  convolution.has_outputs_last = has_outputs_last;
  if (count.most() < 8 && (rows->shape.size() < 3 || count.most() > 1)) {
    return terms.reshape(convolve(terms, terms.reshape(rows, {count, inputs}), std::move(convolution)), shape);
  }

  // Many rows become pixels, which can share each weight.
  convolution.window.x = {count, count};
  const Term* columns = convolve(terms, terms.to_columns(rows), std::move(convolution));
  return terms.reshape(
      terms.from_columns(columns,
                         !shape.empty() && surely_equal(shape.back(), outputs) ? shape : Sizes{count, outputs}),
      shape);
}

// The steps say how far apart neighbouring rows and columns are.
struct MatrixView {
  const double* values;
  Index row_step;
  Index column_step;
};

void add_product(const Product& product, MatrixView left, MatrixView right, double* sums) {
  const Index inner = product.inner.fixed();
  const Index columns = product.columns.fixed();
  for (Index row = 0; row < product.rows.fixed(); ++row) {
    for (Index k = 0; k < inner; ++k) {
      const double factor = left.values[row * left.row_step + k * left.column_step];
      for (Index column = 0; column < columns; ++column) {
        sums[row * columns + column] += factor * right.values[k * right.row_step + column * right.column_step];
      }
    }
  }
}

class MatMulOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 2}; }
  bool absorbs_affine(const Call& call) const override {
    return call.rank() == 2 && call.rank(1) == 2 && call.value(1);
  }

  bool works_on_rows(const Call& call) const override { return call.value(1) && call.rank(1) == 2; }

  std::optional<graph::OutputAxes> as_weighted_sum(const Call& call) const override {
    if (!call.value(1) || call.rank(1) != 2) return std::nullopt;
    return graph::OutputAxes{1, call.rank() - 1};
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Product product = product_of(call);
    Sizes shape = product.batch;
    if (call.rank(0) > 1) shape.push_back(product.rows);
    if (call.rank(1) > 1) shape.push_back(product.columns);
    return {{shape, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Call& call = lowering.call;
    ir::Terms& terms = lowering.terms;
    const Product product = product_of(call);
    if (call.value(1) && element_count(batch_of(call.sizes(1))) == 1) {
      return {multiply_by_weights(terms, lowering.input(0), lowering.output_shape(), call.value(1), true,
                                  Convolution::affine_of(product.columns.fixed(), {}, lowering.affine))};
    }
    const auto stacked = [&](int input, const Size& rows, const Size& columns) {
      if (surely_equal(element_count(batch_of(call.sizes(input))), 1))
        return terms.reshape(lowering.input(input), {1, rows, columns});
      const Term* whole = terms.expand(lowering.input(input), product.with_batch(rows, columns));
      return terms.reshape(whole, {element_count(product.batch), rows, columns});
    };
    const Term* left = stacked(0, product.rows, product.inner);
    const Term* right = stacked(1, product.inner, product.columns);
    return {terms.reshape(multiply_terms(terms, left, right), lowering.output_shape())};
  }

  double steps(const Call& call, const Sizes& output) const override {
    return steps_for_each(output, product_of(call).inner);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Product product = product_of(call);
    const std::vector<double> left = doubles_of(call.value(0));
    const std::vector<double> right = doubles_of(call.value(1));
    const Shape batch = product.batch.fixed();
    const Index rows = product.rows.fixed();
    const Index inner = product.inner.fixed();
    const Index columns = product.columns.fixed();
    std::vector<Index> left_matrix;
    for_each_broadcast(batch_of(call.sizes(0)).fixed(), batch, [&](Index, Index from) { left_matrix.push_back(from); });

    std::vector<double> sums(element_count(outputs[0].shape()));
    for_each_broadcast(batch_of(call.sizes(1)).fixed(), batch, [&](Index to, Index from) {
      add_product(product, {left.data() + left_matrix[to] * rows * inner, inner, 1},
                  {right.data() + from * inner * columns, columns, 1}, sums.data() + to * rows * columns);
    });
    return {tensor_like(outputs[0], sums)};
  }

 private:
  static Sizes batch_of(const Sizes& shape) { return {shape.begin(), shape.end() - std::min(rank_of(shape), 2)}; }

  static Product product_of(const Call& call) {
    const Sizes& left = call.sizes(0);
    const Sizes& right = call.sizes(1);
    require(!left.empty() && !right.empty() && left.back() == right[std::max(rank_of(right) - 2, 0)],
            "it cannot multiply ", left, " by ", right);
    return {broadcast_shapes(batch_of(left), batch_of(right)), left.size() > 1 ? left[left.size() - 2] : 1, left.back(),
            right.size() > 1 ? right.back() : 1};
  }
};

class GemmOperator : public GpuOperator {
 public:
  Signature signature() const override { return {.min_inputs = 2, .max_inputs = 3, .shorthands = "transB"}; }
  bool absorbs_affine(const Call& call) const override {
    return call.value(1) && (!call.has(2) || has_plain_bias(call));
  }

  std::optional<graph::OutputAxes> as_weighted_sum(const Call& call) const override {
    if (!absorbs_affine(call) || (call.has(2) && call.sizes(2) != Sizes{product_of(call).columns})) return std::nullopt;
    return graph::OutputAxes{call.attributes.flag("transB") ? 0 : 1, 1};
  }

  std::vector<Operand> infer(const Call& call) const override {
    const Product product = product_of(call);
    const Sizes shape{product.rows, product.columns};
    if (call.has(2)) require_broadcast(call.sizes(2), shape);
    return {{shape, call.type()}};
  }

  std::vector<const Term*> lower(const Lowering& lowering) const override {
    const Call& call = lowering.call;
    ir::Terms& terms = lowering.terms;
    const Product product = product_of(call);
    const float alpha = call.attributes.real("alpha", 1);
    const float beta = call.attributes.real("beta", 1);
    const auto matrix = [&](int input, const char* flag) {
      return call.attributes.flag(flag) ? terms.transpose(lowering.input(input), {1, 0}) : lowering.input(input);
    };
    const bool holds_bias = call.value(1) && has_plain_bias(call);
    const Term* result = nullptr;
    if (call.value(1)) {
      const std::vector<float> given = holds_bias ? call.floats(2) : std::vector<float>{0};
      std::vector<float> bias(product.columns.fixed());
      for (std::size_t i = 0; i < bias.size(); ++i) bias[i] = beta * given[i % given.size()];
      graph::ChannelAffine affine = Convolution::affine_of(product.columns.fixed(), bias, lowering.affine);
      for (float& scale : affine.scale) scale *= alpha;
      result = multiply_by_weights(terms, matrix(0, "transA"), lowering.output_shape(), call.value(1),
                                   !call.attributes.flag("transB"), affine);
    } else {
      result = multiply_terms(terms, terms.reshape(matrix(0, "transA"), {1, product.rows, product.inner}),
                              terms.reshape(matrix(1, "transB"), {1, product.inner, product.columns}));
      result = terms.pointwise("$a * $b", {terms.reshape(result, lowering.output_shape()), terms.scalar(alpha)});
    }
    if (!call.has(2) || holds_bias) return {result};
    return {terms.pointwise("$a + $b * $c", {result, lowering.input(2), terms.scalar(beta)})};
  }

  double steps(const Call& call, const Sizes& output) const override {
    return steps_for_each(output, product_of(call).inner);
  }

  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override {
    const Product product = product_of(call);
    const std::vector<double> left = doubles_of(call.value(0));
    const std::vector<double> right = doubles_of(call.value(1));
    const auto view = [&](const std::vector<double>& values, int input, const char* flag) {
      const Index width = call.shape(input)[1];
      return call.attributes.flag(flag) ? MatrixView{values.data(), 1, width} : MatrixView{values.data(), width, 1};
    };
    std::vector<double> sums(element_count(outputs[0].shape()));
    add_product(product, view(left, 0, "transA"), view(right, 1, "transB"), sums.data());
    const double alpha = call.attributes.real("alpha", 1);
    const double beta = call.attributes.real("beta", 1);
    for (double& sum : sums) sum *= alpha;
    if (call.has(2)) {
      const std::vector<double> bias = doubles_of(call.value(2));
      for_each_broadcast(call.shape(2), outputs[0].shape(),
                         [&](Index to, Index from) { sums[to] += beta * bias[from]; });
    }
    return {tensor_like(outputs[0], sums)};
  }

 private:
  // Whether the bias is a constant that is the same for each row.
  static bool has_plain_bias(const Call& call) {
    return call.has(2) && call.value(2) && with_rank(call.shape(2), 2)[0] == 1;
  }

  static Product product_of(const Call& call) {
    const int left = call.attributes.flag("transA") ? 1 : 0;
    const int right = call.attributes.flag("transB") ? 1 : 0;
    require(call.rank(0) == 2 && call.rank(1) == 2 && call.sizes(0)[1 - left] == call.sizes(1)[right],
            "it cannot multiply ", call.sizes(0), left == 1 ? " transposed" : "", " by ", call.sizes(1),
            right == 1 ? " transposed" : "");
    return {{}, call.sizes(0)[left], call.sizes(1)[right], call.sizes(1)[1 - right]};
  }
};

}  // namespace

void add_matrix_products(Registry& registry) {
  registry["MatMul"] = std::make_shared<MatMulOperator>();
  registry["Gemm"] = std::make_shared<GemmOperator>();
}

}  // namespace texelnet::layers
