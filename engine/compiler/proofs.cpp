#include "compiler/proofs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/elements.hpp"

namespace texelnet::compiler {
namespace {

using ir::Bounds;
using ir::Term;
using Kind = Term::Kind;

// These keep a proof to a moment. Without one, the check is made.
constexpr Index most_traced_elements = 1 << 16;
constexpr int most_traced_moves = 64;
constexpr std::size_t most_terms_in_formula = 32;
constexpr double most_tried_values = 1 << 20;

// A term as a function of one other, such as the column i - i / width * width of an ArgMax's result. Bounds alone
// cannot see that both uses of i are the same number, so this tries smaller and smaller parts of i's range.
class Formula {
 public:
  explicit Formula(const Term& result) : result_(result) { add(result); }

  bool stays_within(const Range& allowed) {
    if (variables_.size() != 1) return false;
    const Bounds& all = variables_[0]->bounds;
    return all.is_whole() && all.highest - all.lowest <= most_tried_values && stays_within(allowed, all);
  }

 private:
  void add(const Term& term) {
    if (!known_.try_emplace(&term, term.bounds).second || term.is_scalar()) return;
    if (known_.size() > most_terms_in_formula || (term.expression.bounds == nullptr && !term.keeps_elements())) {
      variables_.push_back(&term);
      return;
    }
    for (const Term* operand : term.operands) add(*operand);
    steps_.push_back(&term);
  }

  bool stays_within(const Range& allowed, const Bounds& part) {
    known_[variables_[0]] = part;
    for (const Term* step : steps_) {
      const auto operand = [&](std::size_t i) {
        return i < step->operands.size() ? known_[step->operands[i]] : Bounds();
      };
      known_[step] = step->keeps_elements() ? operand(0) : step->expression.bounds(operand(0), operand(1), operand(2));
    }
    if (allowed.holds(known_[&result_])) return true;
    const double middle = std::floor((part.lowest + part.highest) / 2);
    return part.lowest < part.highest && stays_within(allowed, Bounds::whole(part.lowest, middle)) &&
           stays_within(allowed, Bounds::whole(middle + 1, part.highest));
  }

  const Term& result_;
  std::vector<const Term*> variables_;
  std::vector<const Term*> steps_;  // Each comes after its operands.
  std::map<const Term*, Bounds> known_;
};

struct Element {
  const Term* term;
  Index offset;
};

// Where an element was moved from. Nothing if it was computed, or if that depends on the frame.
std::optional<Element> origin_of(const Element& element) {
  const Term& term = *element.term;
  if (term.keeps_elements()) return Element{term.operands[0], element.offset};
  const auto is_open = [](const Term* operand) { return operand->shape.is_open(); };
  if (term.shape.is_open() || term.map.offsets.is_open() ||
      std::any_of(term.operands.begin(), term.operands.end(), is_open))
    return std::nullopt;
  Shape position = strides_of(term.shape.fixed());
  for (int axis = 0; axis < rank_of(position); ++axis)
    position[axis] = element.offset / position[axis] % term.shape[axis].fixed();
  if (term.kind == Kind::remap && term.map.lookup_axis < 0 && term.map.edge != ir::Edge::constant) {
    return Element{term.operands[0], term.map.source(term.operands[0]->shape.fixed(), position)};
  }
  if (term.kind != Kind::concat) return std::nullopt;
  auto part = term.operands.begin();
  for (; position[term.axis] >= (*part)->shape[term.axis]; ++part)
    position[term.axis] -= (*part)->shape[term.axis].fixed();
  return Element{*part, offset_of(position, strides_of((*part)->shape.fixed()))};
}

}  // namespace

// Indices for several axes are often joined in one tensor, so each element is traced back through such moves.
bool is_sure_to_hold(const ir::Check& check) {
  const Index count = check.term->usual_count();
  if (check.term->shape.is_open() || count > most_traced_elements)
    return Formula(*check.term).stays_within(check.allowed);
  std::vector<const Term*> proved;
  for (Index offset = 0; offset < count; ++offset) {
    Element element{check.term, offset};
    for (int moves = 0; moves < most_traced_moves && !check.allowed.holds(element.term->bounds); ++moves) {
      const std::optional<Element> origin = origin_of(element);
      if (!origin) break;
      element = *origin;
    }
    const Term& term = *element.term;
    if (term.kind == Kind::constant) {
      if (!check.allowed.holds(Bounds::of(FloatReader(term.value)[element.offset]))) return false;
    } else if (!check.allowed.holds(term.bounds) && std::count(proved.begin(), proved.end(), &term) == 0) {
      if (!Formula(term).stays_within(check.allowed)) return false;
      proved.push_back(&term);
    }
  }
  return true;
}

}  // namespace texelnet::compiler
