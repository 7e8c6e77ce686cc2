#include "ir/terms.hpp"

#include <algorithm>
#include <utility>

namespace texelnet::ir {
namespace {

// If the parts are all cut from one term along this axis, the position in it of each position of the joined axis.
std::vector<Index> positions_in_one_source(const std::vector<const Term*>& parts, int axis) {
  std::vector<Index> positions;
  for (const Term* part : parts) {
    if (part->kind != Term::Kind::remap || !part->map.only_shifts() || part->map.edge != Edge::none) return {};
    const Term* source = part->operands[0];
    Shape whole = part->shape;
    whole[axis] = source->shape[axis];
    if (source != parts[0]->operands[0] || whole != source->shape || whole[axis] > max_exact_integer) return {};
    for (Index i = 0; i < part->shape[axis]; ++i) positions.push_back(part->map.offsets[axis] + i);
  }
  return positions;
}

// A kernel that computes new values gets its bounds from its layer.
Bounds bounds_from_operands(const Term& term) {
  const auto operand = [&](std::size_t i) { return i < term.operands.size() ? term.operands[i]->bounds : Bounds(); };
  if (term.kind == Term::Kind::constant) return Bounds::of(term.value);
  if (term.expression.bounds != nullptr) return term.expression.bounds(operand(0), operand(1), operand(2));
  if (term.expression.role == Role::test) return Bounds::whole(0, 1);
  if (term.kind == Term::Kind::remap) {
    return term.map.edge == Edge::constant ? operand(0).joined(Bounds::of(term.map.fill)) : operand(0);
  }
  if (term.kernel.only_picks) return operand(0);
  if (!term.only_picks()) return {};
  Bounds all = operand(0);
  for (const Term* each : term.operands) all = all.joined(each->bounds);
  return all;
}

}  // namespace

bool Term::moves_slices() const {
  if (kind == Kind::reshape) {
    const Grid from = operands[0]->grid();
    return from.images == grid().images && from.channels == grid().channels;
  }
  return kind == Kind::remap && map.lookup_axis < 0 &&
         (map.keeps_slices(operands[0]->shape, shape) || map.ignores_channel(shape));
}

bool Term::only_picks() const {
  if (kind == Kind::pointwise) return expression.role == Role::choice || expression.role == Role::limit;
  return kind == Kind::remap || kind == Kind::reshape || kind == Kind::concat;
}

const Term* Terms::add(Term term) {
  term.id = static_cast<int>(all_.size());
  term.node = node_;
  term.bounds = bounds_from_operands(term);
  return &all_.emplace_back(std::move(term));
}

const Term* Terms::input(Shape shape) { return add({.kind = Term::Kind::input, .shape = std::move(shape)}); }

const Term* Terms::constant(const Tensor& value) {
  return add({.kind = Term::Kind::constant, .shape = value.shape(), .value = value});
}

const Term* Terms::kernel(Kernel kernel, Shape shape, std::vector<const Term*> operands) {
  return add({.kind = Term::Kind::kernel,
              .shape = std::move(shape),
              .operands = std::move(operands),
              .kernel = std::move(kernel)});
}

const Term* Terms::pointwise(std::string glsl, std::vector<const Term*> operands, int cost, Role role) {
  return pointwise({std::move(glsl), cost, role}, std::move(operands));
}

const Term* Terms::pointwise(Expression expression, std::vector<const Term*> operands) {
  Shape shape;
  for (const Term* operand : operands) shape = broadcast_shapes(shape, operand->shape);
  for (const Term*& operand : operands) {
    if (!operand->is_scalar()) operand = expand(operand, shape);
  }
  return add({.kind = Term::Kind::pointwise,
              .shape = shape,
              .operands = std::move(operands),
              .expression = std::move(expression)});
}

const Term* Terms::remap(const Term* source, Shape shape, IndexMap map, const Term* lookup) {
  std::vector<const Term*> operands{source};
  if (lookup != nullptr) operands.push_back(lookup);
  return add({.kind = Term::Kind::remap, .shape = std::move(shape), .operands = operands, .map = std::move(map)});
}

const Term* Terms::reshape(const Term* source, Shape shape) {
  if (source->shape == shape) return source;
  if (source->kind == Term::Kind::constant) return constant(source->value.reshaped(shape));
  if (source->kind == Term::Kind::reshape && !source->must_be_stored) return reshape(source->operands[0], shape);
  // Shaders see only the grid, so while that stays the same this is a pointwise step that does nothing.
  const Term::Kind kind = source->grid() == Grid::of(shape) ? Term::Kind::pointwise : Term::Kind::reshape;
  return add({.kind = kind, .shape = std::move(shape), .operands = {source}, .expression = {"$a", 0, Role::choice}});
}

const Term* Terms::expand(const Term* source, const Shape& shape) {
  if (element_count(source->shape) == element_count(shape)) return reshape(source, shape);
  // With the output's rank, the source's channels line up with the output's.
  source = reshape(source, with_rank(source->shape, rank_of(shape)));
  return remap(source, shape, IndexMap::broadcasting(source->shape, rank_of(shape)));
}

const Term* Terms::transpose(const Term* source, const std::vector<int>& order) {
  Shape shape;
  std::vector<int> long_axes;
  for (int axis : order) {
    shape.push_back(source->shape[axis]);
    if (shape.back() > 1) long_axes.push_back(axis);
  }
  if (long_axes.size() <= 1) return reshape(source, shape);
  return remap(source, shape, IndexMap::transposing(order));
}

const Term* Terms::crop(const Term* source, Shape start, Shape shape) {
  if (source->shape == shape) return source;
  IndexMap map = IndexMap::identity(rank_of(shape));
  map.offsets = std::move(start);
  return remap(source, std::move(shape), map);
}

const Term* Terms::gather(const Term* source, int axis, const std::vector<Index>& positions) {
  Shape shape = source->shape;
  Shape line(shape.size(), 1);
  shape[axis] = line[axis] = std::ssize(positions);
  IndexMap map = IndexMap::identity(rank_of(shape));
  map.digits.erase(map.digits.begin() + axis);
  map.lookup_axis = axis;
  const Term* lookup = with_rule(PrecisionRule::fp32, expand(constant(Tensor::from_integers(line, positions)), shape));
  return with_rule(PrecisionRule::as_first_operand, remap(source, shape, map, lookup));
}

const Term* Terms::concat(const std::vector<const Term*>& parts, int axis) {
  if (parts.size() == 1) return parts[0];
  if (std::ssize(parts) > most_parts) {
    const std::vector<Index> positions = positions_in_one_source(parts, axis);
    if (!positions.empty()) return gather(parts[0]->operands[0], axis, positions);
    std::vector<const Term*> groups;
    for (std::ptrdiff_t i = 0; i < std::ssize(parts); i += most_parts) {
      groups.push_back(concat({parts.begin() + i, parts.begin() + std::min(i + most_parts, std::ssize(parts))}, axis));
    }
    return concat(groups, axis);
  }
  Shape shape = parts[0]->shape;
  shape[axis] = 0;
  for (const Term* part : parts) shape[axis] += part->shape[axis];
  return add({.kind = Term::Kind::concat, .shape = shape, .operands = parts, .axis = axis});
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

const Term* Terms::adding_up(Index count, const Bounds& addends, const Term* kernel) {
  all_[kernel->id].addends = addends;
  return with_bounds(addends.summed(count), kernel);
}

void Terms::check(const Term* term, Range allowed, std::string offence, ErrorCode code) {
  if (!allowed.holds(term->bounds)) checks_.push_back({term, allowed, code, std::move(offence), node_});
}

void Terms::check_indices(const Term* indices, Index size) {
  const auto limit = static_cast<double>(size);
  check(indices, {-limit, limit - 1}, text("an index outside an axis of ", size));
}

}  // namespace texelnet::ir
