#include "layers/addresses.hpp"

#include <algorithm>
#include <utility>

#include "core/data_type.hpp"

namespace texelnet::layers {
namespace {

void require_fitting_indices(bool fit, const Call& call) {
  require(fit, "indices of shape ", call.sizes(1), " do not fit data of shape ", call.sizes(0));
}

}  // namespace

Addresses::Addresses(const Call& call) : call_(call) {
  require(!is_floating(call.type(1)), "its indices are ", call.type(1), ", not integers");
}

Addresses Addresses::of_elements(const Call& call) {
  const Sizes& data = call.sizes(0);
  require_fitting_indices(call.rank(1) == call.rank(0), call);
  const int along = resolve_axis(call.attributes.integer("axis", 0), call.rank());
  Addresses found(call);
  found.shape = found.positions_ = call.sizes(1);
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
  const Sizes& data = call.sizes(0);
  const Sizes& tuples = call.sizes(1);
  const Index batch = call.attributes.integer("batch_dims", 0);
  require_fitting_indices(batch >= 0 && batch < call.rank(1) && batch + tuples.back().fixed() <= call.rank(0) &&
                              std::equal(tuples.begin(), tuples.begin() + batch, data.begin()),
                          call);
  const Sizes indexed(data.begin(), data.begin() + batch + tuples.back().fixed());
  const Sizes steps = strides_of(indexed);
  Addresses found(call);
  found.shape = found.positions_ = Sizes(tuples.begin(), tuples.end() - 1);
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
  const Shape all = positions_.fixed();
  const Shape steps = position_steps_.fixed();
  Integers numbers(count.fixed());
  Shape position(all.size());
  for (Index& number : numbers) {
    number = offset_of(position, steps);
    advance(position, all);
  }
  return numbers;
}

const Term* Addresses::first_rows(ir::Terms& terms) const {
  if (surely_equal(position_steps_, Sizes(position_steps_.size()))) return terms.scalar(0);
  if (!positions_.is_open() && !position_steps_.is_open())
    return terms.constant(Tensor::from_integers({count.fixed()}, first_rows()));
  const Term* sum = terms.scalar(0);
  for (int axis = 0; axis < rank_of(positions_); ++axis) {
    if (surely_equal(position_steps_[axis], 0)) continue;
    Sizes along(positions_.size(), 1);
    along[axis] = positions_[axis];
    sum = terms.pointwise("$a + $b * $c", {sum, terms.positions(along, axis), terms.number(position_steps_[axis])});
    terms.with_bounds(ir::Bounds::positions(rows.most()), terms.with_rule(PrecisionRule::fp32, sum));
  }
  return terms.reshape(terms.expand(sum, positions_), {count});
}

void Addresses::check_constant_indices() const {
  if (call_.value(1) && !call_.sizes().is_open()) offsets();
}

Integers Addresses::offsets() const {
  Integers found;
  found.reserve(folded_count(shape.fixed()));
  const Integers indices = call_.integers(1);
  auto index = indices.begin();
  for (Index row : first_rows()) {
    for (std::size_t i = 0; i < index_sizes_.size(); ++i, ++index) {
      const Index size = index_sizes_[i].fixed();
      require(*index >= -size && *index < size, "the index ", *index, " is out of range for size ", size);
      row += floor_mod(*index, size) * index_steps_[i].fixed();
    }
    for (Index i = 0; i < row_length.fixed(); ++i) found.push_back(row * row_length.fixed() + i);
  }
  return found;
}

const Term* Addresses::row_numbers(const Lowering& lowering) const {
  require_exact_positions(rows);
  ir::Terms& terms = lowering.terms;
  const auto exactly = [&](const Term* term) { return terms.with_rule(PrecisionRule::fp32, term); };
  const Term* sum = first_rows(terms);
  const Index depth = std::ssize(index_sizes_);
  for (Index i = 0; i < depth; ++i) {
    const Term* column = terms.crop(terms.reshape(lowering.input(1), {count, depth}), {0, i}, {count, 1});
    terms.check_indices(column, index_sizes_[i]);
    const Term* index =
        terms.pointwise("$a + $b * vec4(lessThan($a, vec4(0.0)))",
                        {exactly(terms.reshape(exactly(column), {count})), terms.number(index_sizes_[i])}, 3);
    terms.with_bounds(ir::Bounds::positions(index_sizes_[i].most()), index);
    sum = exactly(terms.pointwise("$a + $b * $c", {sum, index, terms.number(index_steps_[i])}));
    terms.with_bounds(ir::Bounds::positions(rows.most()), sum);
  }
  return terms.expand(sum, {count});
}

}  // namespace texelnet::layers
