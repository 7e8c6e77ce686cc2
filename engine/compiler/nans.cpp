#include "compiler/nans.hpp"

#include <algorithm>

namespace texelnet::compiler {
namespace {

using ir::Role;
using ir::Term;

bool passes_nans_on(const Term& term) {
  if (term.kind != Term::Kind::pointwise) return term.kind != Term::Kind::kernel || term.traits.keeps_nans;
  const Role role = term.expression.role;
  return role == Role::choice || role == Role::sum || role == Role::difference || role == Role::product;
}

// Whether the condition comes from IsNaN(value), or Equal(value, value).
bool asks_for_nans(const Term& condition, const Term& value) {
  if (condition.kind != Term::Kind::pointwise || !condition.bounds.fits_halves()) return false;
  const std::vector<const Term*>& operands = condition.operands;
  if (std::count(operands.begin(), operands.end(), &value) == std::ssize(operands)) return true;
  return operands.size() == 1 && asks_for_nans(*operands[0], value);
}

bool replaces_nans(const Term& term, const Term& operand) {
  return term.expression.role == Role::choice && term.operands.size() == 3 && asks_for_nans(*term.operands[0], operand);
}

}  // namespace

std::vector<const Term*> terms_that_lose_nans(const Lowered& lowered) {
  const std::deque<Term>& terms = lowered.terms.all();
  ir::PerTerm<const Term*> loser(terms.size());
  // The next frame, or the next part of this one, would not see a NaN come in.
  for (std::size_t i = 0; i < lowered.outputs.size(); ++i) {
    const Term* output = lowered.outputs[i];
    if (output != nullptr && lowered.graph.outputs[i].goes_on) loser[*output] = output;
  }
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    const Term* after = passes_nans_on(*term) ? loser[*term] : &*term;
    if (after == nullptr || term->expression.role == Role::test) continue;
    for (const Term* operand : term->operands) {
      if (!replaces_nans(*term, *operand)) loser[*operand] = after;
    }
  }
  std::vector<const Term*> losers;
  losers.reserve(lowered.inputs.size());
  for (const Term* input : lowered.inputs) losers.push_back(loser[*input]);
  return losers;
}

}  // namespace texelnet::compiler
