#pragma once

#include "layers/lowering.hpp"
#include "layers/matrix_tables.hpp"

namespace texelnet::layers {

// Multiplies the last axis of its input by each of some matrices, and has an output for each. A matrix that gives
// integers takes bytes, and their zero point as an optional input 1. With the gains of an RMS norm as input 2, and that
// norm's attributes, it normalises its one row first.
class ProductWithMatrices final : public GpuOperator {
 public:
  explicit ProductWithMatrices(std::vector<WeightMatrix> given) : matrices(std::move(given)) {}

  Signature signature() const override { return {.max_inputs = 3, .max_outputs = Signature::many}; }
  bool works_on_rows(const Call& call) const override { return call.count() == 1 && matrices.size() == 1; }
  const WeightMatrix* as_product() const override { return matrices.size() == 1 ? matrices.data() : nullptr; }
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<const Term*> lower(const Lowering& lowering) const override;
  double steps(const Call& call, const Sizes& output) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;

  const std::vector<WeightMatrix> matrices;
};

// For each of its input's indices, it gives the weights of that one of the matrix's outputs. An index that is out of
// range fails, unless it `forgives` and gives zeros.
std::shared_ptr<const graph::Operator> lookup_in(WeightMatrix matrix, bool forgives);

}  // namespace texelnet::layers
