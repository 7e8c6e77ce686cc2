#pragma once

#include "layers/lowering.hpp"
#include "layers/matrix_tables.hpp"

namespace texelnet::layers {

// An RMS norm that a product does on its way through the input.
struct InputNorm {
  const Term* gains = nullptr;  // As one column. Null if there is no norm.
  float epsilon = 0;
};

// The product of columns with the matrices, as columns. There may be a norm only for one column, whose inputs fill
// whole steps. See Lowering for `counts_every_digit`.
const Term* multiply_columns(ir::Terms& terms, const Term* columns, const std::shared_ptr<const MatrixTables>& tables,
                             const InputNorm& norm, bool counts_every_digit);

}  // namespace texelnet::layers
