// The part of SizeTrace that bounds and compares sizes, and keeps the conditions.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/size_trace.hpp"

namespace texelnet {

using Operation = Formulas::Operation;

namespace {

constexpr Index no_bound = std::numeric_limits<Index>::max();

// Bounds forget that both sizes in a / b are related. A capacity is kept this near to the size at full capacity.
constexpr Index capacity_slack = 64;

template <class Function>
Range range_at_corners(const Range& a, const Range& b, const Function& function) {
  const auto [lowest, highest] = std::minmax({function(a.lowest, b.lowest), function(a.lowest, b.highest),
                                              function(a.highest, b.lowest), function(a.highest, b.highest)});
  // Finite bounds never make a NaN.
  return {std::max(lowest, -1e100), std::min(highest, 1e100)};
}

Range range_of_result(Operation operation, const Range& a, const Range& b) {
  if (operation == Operation::rest) return {0, b.highest - 1};
  if (operation == Operation::least) return {std::min(a.lowest, b.lowest), std::min(a.highest, b.highest)};
  if (operation == Operation::greatest) return {std::max(a.lowest, b.lowest), std::max(a.highest, b.highest)};
  if (operation == Operation::quotient) {
    return range_at_corners(a, {std::max(b.lowest, 1.0), b.highest},
                            [](double x, double y) { return std::floor(x / y); });
  }
  if (operation == Operation::product) return range_at_corners(a, b, std::multiplies());
  return range_at_corners(a, b, [](double x, double bits) {
    const auto within = static_cast<Index>(std::clamp(x, -0x1p62, 0x1p62));
    return static_cast<double>(Formulas::apply(Operation::scaled, within, static_cast<Index>(bits)));
  });
}

}  // namespace

void SizeTrace::set_capacity(std::size_t variable, Index most) {
  Atom& atom = atoms_[variable];
  if (atom.stands_for || atom.range.lowest == atom.range.highest) return;
  // Equal bounds would make it look fixed, and it could then not be raised again.
  atom.at_capacity = std::max(most, static_cast<Index>(atom.range.lowest) + 1);
  atom.range.highest = static_cast<double>(atom.at_capacity);
  ++capacity_changes_;
}

const SizeTrace::Atom& SizeTrace::measured(int atom) {
  Atom& own = atoms_[atom];
  if (own.operation && own.capacity_changes != capacity_changes_) {
    own.range = range_of_result(*own.operation, range(own.a), range(own.b));
    own.at_capacity = Formulas::apply(*own.operation, at_capacity(own.a), at_capacity(own.b));
    own.capacity_changes = capacity_changes_;
  }
  return own;
}

Range SizeTrace::range(Size size) {
  size = current(size);
  if (size.expression_ == nullptr) return {static_cast<double>(size.usual_), static_cast<double>(size.usual_)};
  Range sum{0, 0};
  for (const auto& [monomial, coefficient] : *size.expression_->terms) {
    Range term = range(coefficient);
    for (const int atom : monomial) {
      term = range_at_corners(term, size.expression_->trace->measured(atom).range, std::multiplies());
    }
    sum = {sum.lowest + term.lowest, sum.highest + term.highest};
  }
  return sum;
}

Index SizeTrace::at_capacity(Size size) {
  size = current(size);
  Index sum = 0;
  for (const auto& [monomial, coefficient] : terms_of(size)) {
    Index term = coefficient;
    for (const int atom : monomial) {
      term = Formulas::apply(Operation::product, term, size.expression_->trace->measured(atom).at_capacity);
    }
    sum = Formulas::apply(Operation::sum, sum, term);
  }
  return sum;
}

Index SizeTrace::capacity(Size size) {
  const Index roomy = 2 * std::clamp(at_capacity(size), std::abs(size.usual_), no_bound / 4) + capacity_slack;
  const double highest = range(size).highest;
  if (highest <= static_cast<double>(roomy)) return static_cast<Index>(highest);
  size.expression_->trace->assume(size, -no_bound, roomy);
  return roomy;
}

void SizeTrace::assume(Size size, Index least, Index most, bool is_outside) {
  const Number tested = number(size);
  if (assumed_.emplace(tested.formula, least, most, is_outside).second) {
    formulas_.conditions.push_back({tested, least, most, is_outside, layer_});
  }
}

bool SizeTrace::at_most(Size a, Size b) {
  const bool holds = a.usual_ <= b.usual_;
  if (!is_open(a) && !is_open(b)) return holds;
  const Size spare = holds ? b - a : a - b - 1;
  if (is_open(spare) && range(spare).lowest < 0) spare.expression_->trace->assume(spare, 0, no_bound);
  return holds;
}

// Without the factors that cannot be zero, and with a positive leading term.
Size SizeTrace::normalized(Size zero) {
  Polynomial terms = terms_of(current(zero));
  if (terms.empty()) return 0;
  const Index content = terms.rbegin()->second > 0 ? content_of(terms) : -content_of(terms);
  terms = exact_quotient(terms, {{{}, content}}).value_or(terms);
  for (const int atom : Monomial(terms.begin()->first)) {
    if (measured(atom).range.lowest > 0) terms = exact_quotient(terms, {{{atom}, 1}}).value_or(terms);
  }
  return size_of(std::move(terms));
}

bool SizeTrace::surely_equal(Size a, Size b) {
  if (a.usual_ != b.usual_) return false;
  if (a.expression_ == b.expression_) return true;
  const Size difference = a - b;
  if (difference.expression_ == nullptr) return true;
  SizeTrace& trace = *difference.expression_->trace;
  const SizeExpression* wanted = trace.normalized(difference).expression_;
  return std::any_of(trace.zeros_.begin(), trace.zeros_.end(), [&](Size zero) { return zero.expression_ == wanted; });
}

bool SizeTrace::equal(Size a, Size b) {
  if (surely_equal(a, b)) return true;
  if (!is_open(a) && !is_open(b)) return false;
  const Size difference = a - b;
  if (difference.expression_ == nullptr || !range(difference).holds({0, 0})) return false;
  SizeTrace& trace = *difference.expression_->trace;
  trace.assume(difference, 0, 0, difference.usual_ != 0);
  if (difference.usual_ == 0) trace.solve(trace.normalized(difference));
  return difference.usual_ == 0;
}

// Replaces a variable by the rest of the equation, if one stands alone in it. A total goes rather than its parts.
void SizeTrace::solve(Size zero) {
  const Polynomial terms = terms_of(zero);
  const auto stands_alone = [&](const Polynomial::value_type& term) {
    if (term.first.size() != 1 || std::abs(term.second) != 1 || atoms_[term.first[0]].operation) return false;
    const auto has_it = [&](int atom) { return atoms_[atom].variables.count(term.first[0]) != 0; };
    return std::all_of(terms.begin(), terms.end(), [&](const Polynomial::value_type& other) {
      if (&other == &term || other.first.empty()) return true;
      return (other.second > 0) != (term.second > 0) && std::none_of(other.first.begin(), other.first.end(), has_it);
    });
  };
  const auto found = std::find_if(terms.rbegin(), terms.rend(), stands_alone);
  if (found == terms.rend()) return zeros_.push_back(zero);
  atoms_[found->first[0]].stands_for = size_of_atom(found->first[0]) - zero * found->second;
  ++substitutions_;
  for (Size& known : zeros_) known = normalized(known);
}

Formulas SizeTrace::formulas() const {
  Formulas all = formulas_;
  for (int variable = 0; variable < std::ssize(all.usual); ++variable) {
    const Range& bounds = atoms_[variable].range;
    all.conditions.push_back(
        {{.formula = variable}, static_cast<Index>(bounds.lowest), static_cast<Index>(bounds.highest)});
  }
  return all;
}

}  // namespace texelnet
