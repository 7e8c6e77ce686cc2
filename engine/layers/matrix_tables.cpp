#include "layers/matrix_tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "core/text.hpp"

namespace texelnet::layers {
namespace {

// The matrix that has this slice of outputs. `slice` then counts from its first.
const CodeReader& part_with(const std::vector<CodeReader>& parts, Index& slice) {
  const CodeReader* part = parts.data();
  for (; slice >= ceil_div(part->matrix.outputs, 4); ++part) slice -= ceil_div(part->matrix.outputs, 4);
  return *part;
}

}  // namespace

bool have_one_form(const WeightMatrix& a, const WeightMatrix& b) {
  const auto shared_zero = [](const WeightMatrix& matrix) {
    return matrix.zero_points.size() == 1 ? CodeReader(matrix).zero_point(0, 0) : -1;
  };
  return a.inputs == b.inputs && a.bits == b.bits && a.group_size == b.group_size && !a.gives_integers() &&
         !b.gives_integers() && a.zero_points.type() == b.zero_points.type() && shared_zero(a) == shared_zero(b);
}

MatrixTables::MatrixTables(const std::vector<WeightMatrix>& matrices) {
  Summary summary;
  for (const WeightMatrix& matrix : matrices) {
    parts_.emplace_back(matrix);
    outputs_ = round_up(outputs_, 4) + matrix.outputs;
    if (matrix.gives_integers()) continue;
    summary = summary.joined(summarise(matrix.is_real() ? matrix.codes : matrix.scales));
  }
  narrow_ = ir::narrowing::binary_form(summary);
  largest_ = summary.largest;
}

ir::Variant MatrixTables::variant_for(ir::Block block, const ir::Situation& situation) const {
  const Storage rounded = situation.weight_precision == Precision::fp16 ? Storage::half : Storage::single;
  const Storage of_reals = narrow_ ? narrow_->storage : rounded;
  const Storage of_codes = first().bits == 8 ? Storage::packed_bytes : Storage::packed_nibbles;
  return {.block = block,
          .weights = ir::WeightSource::texture,
          .weight_storage = first().is_real() ? of_reals : of_codes,
          .scale_storage = of_reals};
}

// A sheet for each slice of outputs, with one row.
ir::Table MatrixTables::table(Tensor WeightMatrix::*source, Number number, Index columns, Storage storage,
                              float factor) const {
  const auto fill = [=, parts = parts_](Index sheet, Index /*row*/, float* values) {
    const CodeReader& part = part_with(parts, sheet);
    const Index lanes = std::min<Index>(4, part.matrix.outputs - 4 * sheet);
    for (Index column = 0; column < columns; ++column) {
      for (Index i = 0; i < lanes; ++i) values[4 * column + i] = (part.*number)(4 * sheet + i, column) * factor;
    }
  };
  const Index kind = source == &WeightMatrix::codes ? 0 : source == &WeightMatrix::scales ? 1 : 2;
  ir::Origin origin{{}, {kind, columns, same_bits<std::uint32_t>(factor)}};
  for (const CodeReader& part : parts_) {
    const WeightMatrix& matrix = part.matrix;
    origin.weights.push_back(matrix.*source);
    origin.recipe.insert(origin.recipe.end(), {matrix.outputs, matrix.bits, matrix.input_step, matrix.output_step,
                                               static_cast<Index>(matrix.codes.type())});
  }
  return {ceil_div(outputs_, 4), 1, columns, storage, fill, std::move(origin)};
}

ir::Table MatrixTables::codes(Storage storage, float factor) const {
  ir::Table all =
      table(&WeightMatrix::codes, &CodeReader::code, first().inputs, storage, first().is_real() ? factor : 1);
  all.columns = steps() * inputs_in_step();
  if (!std::all_of(parts_.begin(), parts_.end(), std::mem_fn(&CodeReader::has_plain_words))) return all;
  all.fill_words = [parts = parts_, texels = steps()](Index sheet, std::uint32_t* words) {
    const CodeReader& part = part_with(parts, sheet);
    for (Index i = 0; i < 4; ++i) {
      const Index output = std::min(4 * sheet + i, part.matrix.outputs - 1);
      for (Index texel = 0; texel < texels; ++texel) words[4 * texel + i] = part.word(output, texel);
    }
  };
  return all;
}

// What makes the real numbers exact as halves. Failing that, a power of two that puts the largest near the top of
// fp16's range, so that the small ones keep their digits.
float MatrixTables::factor_for_halves() const {
  if (narrow_) return 1 / narrow_->unit;
  return std::isnormal(largest_) ? std::ldexp(1.0F, std::min(13 - std::ilogb(largest_), 60)) : 1;
}

ir::Bindings MatrixTables::bindings(ir::Accessors& accessors, const ir::Variant& variant) const {
  const WeightMatrix& form = first();
  const bool shares_zero = form.zero_points.size() == 1;
  const float factor = !form.gives_integers() && holds_halves(variant.scale_storage) ? factor_for_halves() : 1;
  ir::Bindings bindings{{"is_real", form.is_real()},
                        {"bits", 32 / inputs_in_step()},
                        {"fetches", inputs_in_step() / 4},
                        {"shares_zero", shares_zero},
                        {"shared_zero", accessors.real(parts_[0].zero_point(0, 0))},
                        {"has_scales", static_cast<bool>(form.scales)},
                        {"unscale", accessors.real(1 / factor)}};
  const auto bind = [&](const char* name, ir::Table numbers) {
    bindings.merge(ir::bindings_of(name, {accessors.table(std::move(numbers))}));
  };
  bind("codes", codes(variant.weight_storage, factor));
  const Storage zero_storage = is_floating(form.zero_points.type()) ? Storage::single : Storage::bytes;
  if (!shares_zero)
    bind("zeros", table(&WeightMatrix::zero_points, &CodeReader::zero_point, form.groups(), zero_storage));
  if (form.scales)
    bind("scales", table(&WeightMatrix::scales, &CodeReader::scale, form.groups(), variant.scale_storage, factor));
  return bindings;
}

}  // namespace texelnet::layers
