#include "layers/addresses.hpp"

#include <algorithm>
#include <utility>

#include "core/data_type.hpp"

namespace texelnet::layers {
namespace {

void require_fitting_indices(bool fit, const Call& call) {
  require(fit, "indices of shape ", call.shape(1), " do not fit data of shape ", call.shape(0));
}

}  // namespace

Addresses::Addresses(const Call& call) : call_(call) {
  require(!is_floating(call.type(1)), "its indices are ", call.type(1), ", not integers");
}

Addresses Addresses::of_elements(const Call& call) {
  const Shape& data = call.shape(0);
  require_fitting_indices(call.rank(1) == call.rank(0), call);
  const int along = resolve_axis(call.attributes.integer("axis", 0), call.rank());
  Addresses found(call);
  found.shape = found.positions_ = call.shape(1);
  found.count = element_count(found.shape);
  for (int axis = 0; axis < call.rank() && found.count > 0; ++axis) {
    require_fitting_indices(axis == along ? data[axis] > 0 : found.shape[axis] <= data[axis], call);
  }
  found.rows = element_count(data);
  found.row_length = 1;
  found.most_to_one_row = found.shape[along];
  found.position_steps_ = strides_of(data);
  found.index_sizes_ = {data[along]};
  found.index_steps_ = {std::exchange(found.position_steps_[along], 0)};
  return found;
}

Addresses Addresses::of_tuples(const Call& call) {
  const Shape& data = call.shape(0);
  const Shape& tuples = call.shape(1);
  const Index batch = call.attributes.integer("batch_dims", 0);
  require_fitting_indices(batch >= 0 && batch < call.rank(1) && batch + tuples.back() <= call.rank(0) &&
                              std::equal(tuples.begin(), tuples.begin() + batch, data.begin()),
                          call);
  const Shape indexed(data.begin(), data.begin() + batch + tuples.back());
  const Shape steps = strides_of(indexed);
  Addresses found(call);
  found.shape = found.positions_ = Shape(tuples.begin(), tuples.end() - 1);
  found.shape.insert(found.shape.end(), data.begin() + rank_of(indexed), data.end());
  found.count = found.most_to_one_row = element_count(found.positions_);
  found.rows = element_count(indexed);
  found.row_length = element_count(data, rank_of(indexed), call.rank(0));
  require_fitting_indices(found.rows > 0 || found.count == 0, call);
  found.position_steps_.assign(steps.begin(), steps.begin() + batch);
  found.position_steps_.resize(found.positions_.size());
  found.index_sizes_.assign(indexed.begin() + batch, indexed.end());
  found.index_steps_.assign(steps.begin() + batch, steps.end());
  return found;
}

Integers Addresses::first_rows() const {
  Integers numbers(count);
  Shape position(positions_.size());
  for (Index& number : numbers) {
    number = offset_of(position, position_steps_);
    advance(position, positions_);
  }
  return numbers;
}

Integers Addresses::offsets() const {
  Integers found;
  found.reserve(folded_count(shape));
  const Integers indices = call_.integers(1);
  auto index = indices.begin();
  for (Index row : first_rows()) {
    for (std::size_t i = 0; i < index_sizes_.size(); ++i, ++index) {
      const Index size = index_sizes_[i];
      require(*index >= -size && *index < size, "the index ", *index, " is out of range for size ", size);
      row += floor_mod(*index, size) * index_steps_[i];
    }
    for (Index i = 0; i < row_length; ++i) found.push_back(row * row_length + i);
  }
  return found;
}

const Term* Addresses::row_numbers(const Lowering& lowering) const {
  require_exact_positions(rows);
  ir::Terms& terms = lowering.terms;
  const auto exactly = [&](const Term* term) { return terms.with_rule(PrecisionRule::fp32, term); };
  const auto number = [&](Index value) { return terms.scalar(static_cast<float>(value)); };
  const bool starts_at_zero = position_steps_ == Shape(position_steps_.size());
  const Term* sum = starts_at_zero ? number(0) : terms.constant(Tensor::from_integers({count}, first_rows()));

  const Index depth = std::ssize(index_sizes_);
  for (Index i = 0; i < depth; ++i) {
    const Term* column = terms.crop(terms.reshape(lowering.input(1), {count, depth}), {0, i}, {count, 1});
    terms.check_indices(column, index_sizes_[i]);
    const Term* index = terms.pointwise("$a + $b * vec4(lessThan($a, vec4(0.0)))",
                                        {exactly(terms.reshape(exactly(column), {count})), number(index_sizes_[i])}, 3);
    terms.with_bounds(ir::Bounds::positions(index_sizes_[i]), index);
    sum = exactly(terms.pointwise("$a + $b * $c", {sum, index, number(index_steps_[i])}));
    terms.with_bounds(ir::Bounds::positions(rows), sum);
  }
  return terms.expand(sum, {count});
}

}  // namespace texelnet::layers
