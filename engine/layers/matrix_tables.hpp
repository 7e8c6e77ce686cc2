#pragma once

#include <optional>
#include <vector>

#include "ir/kernel.hpp"
#include "ir/narrow_form.hpp"
#include "layers/weight_matrix.hpp"

namespace texelnet::layers {

// Matrices of one form, side by side, as textures. Those are the same for every variant of a product and for a lookup
// of rows, so a prompt, a token and an embedding all use one copy of them.
class MatrixTables {
 public:
  // Each matrix starts at a whole slice of outputs.
  explicit MatrixTables(const std::vector<WeightMatrix>& matrices);

  // All but its outputs hold for the others too.
  const WeightMatrix& first() const { return parts_.front().matrix; }
  const std::vector<CodeReader>& parts() const { return parts_; }
  Index outputs() const { return outputs_; }

  // A step takes one texel of codes for each slice, or four of real numbers.
  int inputs_in_step() const { return first().is_real() || first().bits == 8 ? 4 : 8; }
  Index steps() const { return ceil_div(first().inputs, inputs_in_step()); }

  ir::Variant variant_for(ir::Block block, const ir::Situation& situation) const;

  // The names that shaders/matrix_tables.glsl needs.
  ir::Bindings bindings(ir::Accessors& accessors, const ir::Variant& variant) const;

 private:
  using Number = float (CodeReader::*)(Index output, Index column) const;

  // `number` reads `source`.
  ir::Table table(Tensor WeightMatrix::*source, Number number, Index columns, Storage storage, float factor = 1) const;
  ir::Table codes(Storage storage, float factor) const;
  float factor_for_halves() const;

  std::vector<CodeReader> parts_;
  Index outputs_ = 0;
  std::optional<ir::NarrowForm> narrow_;  // Of its real numbers, which are its weights or else its scales.
  float largest_ = 0;                     // Of those.
};

// Whether two matrices can share tables.
bool have_one_form(const WeightMatrix& a, const WeightMatrix& b);

}  // namespace texelnet::layers
