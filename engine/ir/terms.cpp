#include "ir/terms.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace texelnet::ir {
namespace {

// If the parts are all cut from one term along this axis, the position in it of each position of the joined axis.
std::vector<Index> positions_in_one_source(const std::vector<const Term*>& parts, int axis) {
  std::vector<Index> positions;
  for (const Term* part : parts) {
    if (!part->only_shifts() || part->map.edge != Edge::none) return {};
    const Term* source = part->operands[0];
    if (part->shape[axis].is_open() || part->map.offsets.is_open()) return {};
    Sizes whole = part->shape;
    whole[axis] = source->shape[axis];
    if (source != parts[0]->operands[0] || !surely_equal(whole, source->shape) ||
        whole[axis].most() > max_exact_integer)
      return {};
    for (Index i = 0; i < part->shape[axis].fixed(); ++i) positions.push_back(part->map.offsets[axis].fixed() + i);
  }
  return positions;
}

bool is_evaluated_from(const Term& term, const Term& source, std::set<const Term*>& seen) {
  if (&term == &source) return true;
  if (term.kind == Term::Kind::kernel || !seen.insert(&term).second) return false;
  return std::any_of(term.operands.begin(), term.operands.end(),
                     [&](const Term* operand) { return is_evaluated_from(*operand, source, seen); });
}

// A kernel that computes new values gets its bounds from its layer.
Bounds bounds_from_operands(const Term& term) {
  const auto operand = [&](std::size_t i) { return i < term.operands.size() ? term.operands[i]->bounds : Bounds(); };
  if (term.kind == Term::Kind::constant) return Bounds::of(term.value);
  if (term.kind == Term::Kind::count) {
    const Size last = term.axis < 0 ? term.first : term.first + term.shape[term.axis] - 1;
    return Bounds::whole(static_cast<double>(term.first.least()), static_cast<double>(last.most()));
  }
  if (term.expression.bounds != nullptr) return term.expression.bounds(operand(0), operand(1), operand(2));
  if (term.expression.role == Role::test) return Bounds::whole(0, 1);
  if (term.kind == Term::Kind::remap) {
    return term.map.edge == Edge::constant ? operand(0).joined(Bounds::of(term.map.fill)) : operand(0);
  }
  if (term.traits.only_picks) return operand(0);
  if (!term.only_picks()) return {};
  Bounds all = operand(0);
  for (const Term* each : term.operands) all = all.joined(each->bounds);
  return all;
}

}  // namespace

bool Term::moves_slices() const {
  if (kind == Kind::reshape) {
    const OpenGrid from = operands[0]->grid();
    return surely_equal(from.images, grid().images) && surely_equal(from.channels, grid().channels);
  }
  if (kind == Kind::count) return true;
  return kind == Kind::remap && map.lookup_axis < 0 &&
         (map.keeps_slices(operands[0]->shape, shape) || map.ignores_channel(shape));
}

bool Term::only_shifts() const {
  return kind == Kind::remap && shape.size() == map.offsets.size() && map.only_shifts();
}

std::optional<Index> Term::first_channel_of_part() const {
  if (!only_shifts() || map.edge != Edge::none || shape.size() < 2) return std::nullopt;
  Sizes whole = shape;
  Sizes others = map.offsets;
  whole[1] = operands[0]->shape[1];
  const Size start = std::exchange(others[1], 0);
  const bool keeps_the_rest = surely_equal(whole, operands[0]->shape) && surely_equal(others, Sizes(shape.size()));
  return keeps_the_rest && !start.is_open() ? std::optional(start.fixed()) : std::nullopt;
}

bool Term::only_picks() const {
  if (kind == Kind::pointwise) return expression.role == Role::choice || expression.role == Role::limit;
  return kind == Kind::remap || kind == Kind::reshape || kind == Kind::concat;
}

const Term* Terms::add(Term term) {
  term.id = static_cast<int>(all_.size());
  term.node = node_;
  term.is_needed = is_needed_;
  term.bounds = bounds_from_operands(term);
  return &all_.emplace_back(std::move(term));
}

const Term* Terms::input(Sizes shape) { return add({.kind = Term::Kind::input, .shape = std::move(shape)}); }

const Term* Terms::constant(const Tensor& value) {
  return add({.kind = Term::Kind::constant, .shape = value.shape(), .value = value});
}

const Term* Terms::kernel(std::shared_ptr<const Kernel> kernel, Sizes shape, std::vector<const Term*> operands) {
  const KernelTraits traits = kernel->traits();
  return add({.kind = Term::Kind::kernel,
              .shape = std::move(shape),
              .operands = std::move(operands),
              .kernel = std::move(kernel),
              .traits = traits});
}

const Term* Terms::number(const Size& value) {
  if (!value.is_open()) return scalar(static_cast<float>(value.fixed()));
  return add(
      {.kind = Term::Kind::count, .shape = {}, .axis = -1, .first = value, .precision_rule = PrecisionRule::fp32});
}

const Term* Terms::list(const Sizes& values, const Sizes& shape) {
  if (!values.is_open()) return constant(Tensor::from_integers(shape.fixed(), values.fixed()));
  std::vector<const Term*> parts;
  for (const Size value : values) parts.push_back(reshape(number(value), {1}));
  return reshape(concat(parts, 0), shape);
}

const Term* Terms::positions(const Sizes& shape, int axis) {
  if (shape.is_open())
    return add({.kind = Term::Kind::count, .shape = shape, .axis = axis, .precision_rule = PrecisionRule::fp32});
  std::vector<float> numbers(shape[axis].fixed());
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return with_bounds(Bounds::positions(shape[axis].fixed()), constant({shape.fixed(), std::move(numbers)}));
}

const Term* Terms::sized_constant(SizedConstant constant, Sizes shape) {
  if (!constant.arguments.is_open()) return this->constant(constant.compute(constant.arguments.fixed()));
  return add({.kind = Term::Kind::input,
              .shape = std::move(shape),
              .from_sizes = std::move(constant),
              .precision_rule = PrecisionRule::fp32});
}

const Term* Terms::pointwise(std::string glsl, std::vector<const Term*> operands, int cost, Role role) {
  return pointwise({std::move(glsl), cost, role}, std::move(operands));
}

const Term* Terms::pointwise(Expression expression, std::vector<const Term*> operands) {
  Sizes shape;
  for (const Term* operand : operands) shape = broadcast_shapes(shape, operand->shape);
  for (const Term*& operand : operands) {
    if (!operand->is_scalar()) operand = expand(operand, shape);
  }
  return add({.kind = Term::Kind::pointwise,
              .shape = shape,
              .operands = std::move(operands),
              .expression = std::move(expression)});
}

const Term* Terms::remap(const Term* source, Sizes shape, IndexMap map, const Term* lookup) {
  std::vector<const Term*> operands{source};
  if (lookup != nullptr) operands.push_back(lookup);
  return add({.kind = Term::Kind::remap, .shape = std::move(shape), .operands = operands, .map = std::move(map)});
}

const Term* Terms::reshape(const Term* source, Sizes shape) {
  if (surely_equal(source->shape, shape)) return source;
  if (source->kind == Term::Kind::constant && !shape.is_open()) return constant(source->value.reshaped(shape.fixed()));
  if (source->kind == Term::Kind::reshape && !source->must_be_stored) return reshape(source->operands[0], shape);
  // Shaders see only the grid, so while that stays the same this is a pointwise step that does nothing.
  const bool keeps_grid = surely_equal(sizes_of(source->grid()), sizes_of(OpenGrid::of(shape)));
  const Term::Kind kind = keeps_grid ? Term::Kind::pointwise : Term::Kind::reshape;
  return add({.kind = kind, .shape = std::move(shape), .operands = {source}, .expression = {"$a", 0, Role::choice}});
}

const Term* Terms::expand(const Term* source, const Sizes& shape) {
  // With the output's rank, the source's channels line up with the output's.
  const Sizes lined_up = with_rank(source->shape, rank_of(shape));
  const auto stays = [](const Size& from, const Size& to) {
    return surely_equal(from, 1) ? surely_equal(to, 1) : from == to;
  };
  if (std::equal(lined_up.begin(), lined_up.end(), shape.begin(), shape.end(), stays)) return reshape(source, shape);
  return remap(reshape(source, lined_up), shape, IndexMap::broadcasting(lined_up, shape));
}

const Term* Terms::transpose(const Term* source, const std::vector<int>& order) {
  Sizes shape;
  std::vector<int> long_axes;
  for (int axis : order) {
    shape.push_back(source->shape[axis]);
    if (!surely_equal(shape.back(), 1)) long_axes.push_back(axis);
  }
  const bool joins_a_reshape =
      source->kind == Term::Kind::reshape && std::is_sorted(long_axes.begin(), long_axes.end());
  if (long_axes.size() <= 1 || joins_a_reshape) return reshape(source, shape);
  return remap(source, shape, IndexMap::transposing(order));
}

const Term* Terms::crop(const Term* source, Sizes start, Sizes shape) {
  if (surely_equal(source->shape, shape)) return source;
  IndexMap map = IndexMap::identity(rank_of(shape));
  map.offsets = std::move(start);
  return remap(source, std::move(shape), map);
}

const Term* Terms::gather(const Term* source, int axis, const std::vector<Index>& picked) {
  Sizes shape = source->shape;
  Shape line(shape.size(), 1);
  shape[axis] = line[axis] = std::ssize(picked);
  IndexMap map = IndexMap::identity(rank_of(shape));
  map.digits.erase(map.digits.begin() + axis);
  map.lookup_axis = axis;
  const Term* lookup = with_rule(PrecisionRule::fp32, expand(constant(Tensor::from_integers(line, picked)), shape));
  return with_rule(PrecisionRule::as_first_operand, remap(source, shape, map, lookup));
}

const Term* Terms::concat(const std::vector<const Term*>& parts, int axis) {
  if (parts.size() == 1) return parts[0];
  if (std::ssize(parts) > most_parts) {
    const std::vector<Index> picked = positions_in_one_source(parts, axis);
    if (!picked.empty()) return gather(parts[0]->operands[0], axis, picked);
    std::vector<const Term*> groups;
    for (std::ptrdiff_t i = 0; i < std::ssize(parts); i += most_parts) {
      groups.push_back(concat({parts.begin() + i, parts.begin() + std::min(i + most_parts, std::ssize(parts))}, axis));
    }
    return concat(groups, axis);
  }
  Sizes shape = parts[0]->shape;
  shape[axis] = 0;
  for (const Term* part : parts) shape[axis] += part->shape[axis];
  return add({.kind = Term::Kind::concat, .shape = shape, .operands = parts, .axis = axis});
}

const Term* Terms::append_in_place(const Term* state, const Term* added, int axis) {
  // A pass must not fetch from the texture that it draws to.
  if (std::set<const Term*> seen; is_evaluated_from(*added, *state, seen))
    added = stored(pointwise("$a", {added}, 0, Role::choice));
  const Term* whole = stored(concat({state, added}, axis));
  all_[whole->id].is_in_place = true;
  return whole;
}

const Term* Terms::to_columns(const Term* rows) {
  if (rows->columns != nullptr) return rows->columns;
  const Size count = element_count(rows->shape, 0, rank_of(rows->shape) - 1);
  const Term* columns = transpose(reshape(rows, {1, count, rows->shape.back()}), {0, 2, 1});
  return all_[rows->id].columns = columns;
}

const Term* Terms::from_columns(const Term* columns, const Sizes& shape) {
  const Term* rows = reshape(transpose(columns, {0, 2, 1}), shape);
  all_[rows->id].columns = columns;
  return rows;
}

const Term* Terms::with_rule(PrecisionRule rule, const Term* term) {
  all_[term->id].precision_rule = rule;
  return term;
}

const Term* Terms::with_exact_operand(int operand, const Term* term) {
  all_[term->id].exact_operand = term->operands.at(operand);
  return term;
}

const Term* Terms::stored(const Term* term) {
  all_[term->id].must_be_stored = true;
  return term;
}

const Term* Terms::with_bounds(const Bounds& bounds, const Term* term) {
  all_[term->id].bounds = bounds;
  return term;
}

const Term* Terms::adding_up(const Size& count, const Bounds& addends, const Term* kernel) {
  all_[kernel->id].addends = addends;
  return with_bounds(addends.summed(count.most()), kernel);
}

void Terms::check(const Term* term, Range allowed, std::string offence, ErrorCode code) {
  if (!allowed.holds(term->bounds)) checks_.push_back({term, allowed, code, std::move(offence), node_});
}

void Terms::check_indices(const Term* indices, const Size& size) {
  const auto limit = static_cast<double>(size.least());
  if (!size.is_open()) return check(indices, {-limit, limit - 1}, text("an index outside an axis of ", size));
  if (Range{-limit, limit - 1}.holds(indices->bounds)) return;
  check(pointwise("tn_is_outside($a, -$b, $b - 1.0)", {indices, number(size)}, 5, Role::test), {0, 0},
        "an index outside its axis");
}

}  // namespace texelnet::ir
