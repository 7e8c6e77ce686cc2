#include "glsl/terms.hpp"

#include <algorithm>
#include <utility>

namespace texelnet::glsl {

bool Term::moves_slices() const {
  if (kind == Kind::reshape) {
    const Grid from = operands[0]->grid();
    return from.images == grid().images && from.channels == grid().channels;
  }
  return kind == Kind::remap && map.lookup_axis < 0 &&
         (map.keeps_slices(operands[0]->shape, shape) || map.ignores_channel(shape));
}

bool Term::comes_in_pairs() const {
  if (stored) return layout.depth() == 2;
  return kind == Kind::pointwise &&
         std::any_of(operands.begin(), operands.end(), [](const Term* operand) { return operand->comes_in_pairs(); });
}

Term* Terms::add(Term term) {
  term.id = static_cast<int>(all.size());
  term.node = node;
  // What is computed from a statistic or an index is one too. What only has one broadcast onto it is not.
  for (const Term* operand : term.operands) {
    const bool inherits = term.kind == Term::Kind::concat || element_count(operand->shape) >= element_count(term.shape);
    term.wide = term.wide || (operand->wide && inherits && term.kind != Term::Kind::kernel);
  }
  return &all.emplace_back(std::move(term));
}

Term* Terms::input(Shape shape) { return add({.kind = Term::Kind::input, .shape = std::move(shape)}); }

Term* Terms::constant(const Tensor& value) {
  return add({.kind = Term::Kind::constant, .shape = value.shape(), .value = value.cast(DataType::float32)});
}

Term* Terms::kernel(Kernel kernel, Shape shape, std::vector<Term*> operands) {
  return add({.kind = Term::Kind::kernel,
              .shape = std::move(shape),
              .operands = std::move(operands),
              .kernel = std::move(kernel)});
}

Term* Terms::pointwise(std::string expression, std::vector<Term*> operands, int cost) {
  Shape shape;
  for (const Term* operand : operands) shape = broadcast_shapes(shape, operand->shape);
  for (Term*& operand : operands) {
    if (!operand->is_scalar()) operand = expand(operand, shape);
  }
  return add({.kind = Term::Kind::pointwise,
              .shape = shape,
              .operands = std::move(operands),
              .expression = std::move(expression),
              .cost = cost});
}

Term* Terms::remap(Term* source, Shape shape, IndexMap map, Term* lookup) {
  std::vector<Term*> operands{source};
  if (lookup != nullptr) operands.push_back(lookup);
  return add({.kind = Term::Kind::remap, .shape = std::move(shape), .operands = operands, .map = std::move(map)});
}

Term* Terms::reshape(Term* source, Shape shape) {
  if (source->shape == shape) return source;
  if (source->kind == Term::Kind::constant) return constant(source->value.reshaped(shape));
  if (source->kind == Term::Kind::reshape && !source->stored) return reshape(source->operands[0], shape);
  // Shaders see only the grid, so while that stays the same this is a pointwise step that does nothing.
  const Term::Kind kind = source->grid() == Grid::of(shape) ? Term::Kind::pointwise : Term::Kind::reshape;
  return add({.kind = kind, .shape = std::move(shape), .operands = {source}, .expression = "$a"});
}

Term* Terms::expand(Term* source, const Shape& shape) {
  if (element_count(source->shape) == element_count(shape)) return reshape(source, shape);
  // With the output's rank, the source's channels line up with the output's.
  source = reshape(source, with_rank(source->shape, rank_of(shape)));
  return remap(source, shape, IndexMap::broadcasting(source->shape, rank_of(shape)));
}

Term* Terms::transpose(Term* source, const std::vector<int>& order) {
  Shape shape;
  for (int axis : order) shape.push_back(source->shape[axis]);
  return remap(source, shape, IndexMap::transposing(order));
}

Term* Terms::crop(Term* source, Shape start, Shape shape) {
  if (source->shape == shape) return source;
  IndexMap map = IndexMap::identity(rank_of(shape));
  map.offsets = std::move(start);
  return remap(source, std::move(shape), map);
}

Term* Terms::concat(const std::vector<Term*>& parts, int axis) {
  constexpr std::ptrdiff_t most_parts = 8;  // Each may need a texture unit.
  if (parts.size() == 1) return parts[0];
  if (std::ssize(parts) > most_parts) {
    std::vector<Term*> groups;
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

void Terms::widen(Term* term) {
  std::vector<Term*> waiting{term};
  while (!waiting.empty()) {
    Term* next = waiting.back();
    waiting.pop_back();
    if (std::exchange(next->wide, true) || next->kind == Term::Kind::kernel) continue;
    waiting.insert(waiting.end(), next->operands.begin(), next->operands.end());
  }
}

}  // namespace texelnet::glsl
