// The part of SizeTrace that computes. size_conditions.cpp has the part that compares.
#include "core/size_trace.hpp"

#include <algorithm>
#include <numeric>

namespace texelnet {

using Operation = Formulas::Operation;

namespace {

// A few bytes of a model could otherwise ask for formulas of any length and depth.
constexpr std::size_t most_monomials = 64;
constexpr std::size_t highest_degree = 8;
constexpr int deepest_atom = 64;

Polynomial divided(Polynomial terms, Index divisor) {
  for (auto& entry : terms) entry.second /= divisor;
  return terms;
}

}  // namespace

Size SizeTrace::variable(Index usual, Index least, Index most) {
  const int number = static_cast<int>(atoms_.size());
  atoms_.push_back({.usual = usual,
                    .variables = {number},
                    .range = {static_cast<double>(least), static_cast<double>(most)},
                    .at_capacity = most,
                    .formula = number});
  formulas_.usual.push_back(usual);
  return least == most ? Size(usual) : size_of_atom(number);
}

Polynomial SizeTrace::terms_of(Size size) {
  if (size.expression_ != nullptr) return *size.expression_->terms;
  return size.usual_ == 0 ? Polynomial() : Polynomial{{{}, size.usual_}};
}

Size SizeTrace::size_of(Polynomial terms) {
  if (terms.empty()) return 0;
  if (terms.rbegin()->first.empty()) return terms.rbegin()->second;
  Index usual = 0;
  for (const auto& [monomial, coefficient] : terms) {
    Index term = coefficient;
    for (const int atom : monomial) term = Formulas::apply(Operation::product, term, atoms_[atom].usual);
    usual = Formulas::apply(Operation::sum, usual, term);
  }
  const auto [entry, is_new] = expressions_.try_emplace(std::move(terms));
  const Size size(usual, &entry->second);
  if (is_new) entry->second = {this, &entry->first, size, substitutions_};
  return size;
}

Size SizeTrace::current(Size size) {
  if (size.expression_ == nullptr) return size;
  SizeTrace& trace = *size.expression_->trace;
  if (size.expression_->substitutions == trace.substitutions_) return size.expression_->current;
  Polynomial sum;
  for (const auto& [monomial, coefficient] : *size.expression_->terms) {
    Size term = coefficient;
    for (const int atom : monomial) term = trace.product(term, trace.with_substitutions(atom));
    add_multiple(sum, terms_of(term));
  }
  SizeExpression& expression = trace.expressions_.at(*size.expression_->terms);
  expression.substitutions = trace.substitutions_;
  return expression.current = trace.size_of(std::move(sum));
}

Size SizeTrace::with_substitutions(int atom) {
  const Atom& own = atoms_[atom];
  if (own.stands_for) return current(*own.stands_for);
  const auto is_replaced = [&](int variable) { return atoms_[variable].stands_for.has_value(); };
  if (!own.operation || std::none_of(own.variables.begin(), own.variables.end(), is_replaced))
    return size_of_atom(atom);
  return apply(*own.operation, own.a, own.b);
}

Size SizeTrace::apply(Operation operation, Size a, Size b) {
  a = current(a);
  b = current(b);
  if (a.expression_ == nullptr && b.expression_ == nullptr) return Formulas::apply(operation, a.usual_, b.usual_);
  SizeTrace& trace = *(a.expression_ != nullptr ? a : b).expression_->trace;
  if (operation == Operation::product) return trace.product(a, b);
  if (operation == Operation::quotient) return trace.quotient(a, b);
  if (operation == Operation::rest) return trace.rest(a, b);
  if (operation == Operation::scaled) return trace.atom_for(operation, a, b);
  if (operation == Operation::sum) {
    Polynomial sum = terms_of(a);
    add_multiple(sum, terms_of(b));
    return trace.size_of(std::move(sum));
  }
  if (surely_at_most(a, b)) return operation == Operation::least ? a : b;
  if (surely_at_most(b, a)) return operation == Operation::least ? b : a;
  return terms_of(a) < terms_of(b) ? trace.atom_for(operation, a, b) : trace.atom_for(operation, b, a);
}

Size SizeTrace::atom_for(Operation operation, Size a, Size b) {
  std::tuple key{operation, terms_of(a), terms_of(b)};
  if (const auto known = atom_numbers_.find(key); known != atom_numbers_.end()) return size_of_atom(known->second);
  Atom made{.usual = Formulas::apply(operation, a.usual_, b.usual_), .operation = operation, .a = a, .b = b};
  for (const Polynomial* operand : {&std::get<1>(key), &std::get<2>(key)}) {
    for (const auto& entry : *operand) {
      for (const int atom : entry.first) {
        made.variables.insert(atoms_[atom].variables.begin(), atoms_[atom].variables.end());
        made.depth = std::max(made.depth, atoms_[atom].depth + 1);
      }
    }
  }
  if (made.depth > deepest_atom) return Formulas::apply(operation, a.fixed(), b.fixed());
  atoms_.push_back(std::move(made));
  return size_of_atom(atom_numbers_[std::move(key)] = static_cast<int>(atoms_.size()) - 1);
}

Size SizeTrace::product(Size a, Size b) {
  const Polynomial left = terms_of(a);
  const Polynomial right = terms_of(b);
  if (a.expression_ != nullptr && b.expression_ != nullptr &&
      (left.size() * right.size() > most_monomials ||
       left.rbegin()->first.size() + right.rbegin()->first.size() > highest_degree)) {
    return atom_for(Operation::product, a, b);
  }
  Polynomial sum;
  for (const auto& [monomial, coefficient] : left) add_multiple(sum, right, coefficient, monomial);
  return size_of(std::move(sum));
}

// A Reshape divides one product of sizes by another, so that must cancel.
Size SizeTrace::quotient(Size a, Size b) {
  if (b.expression_ == nullptr) return b.usual_ > 0 ? quotient_by_constant(a, b.usual_) : 0;
  if (b.usual_ <= 0 || b <= 0) return Formulas::apply(Operation::quotient, a.fixed(), b.fixed());
  const Index content = content_of(terms_of(b));
  if (const auto exact = exact_quotient(terms_of(a), divided(terms_of(b), content))) return size_of(*exact) / content;
  return atom_for(Operation::quotient, a, b);
}

// Strided layers in a row give one quotient, so that two ways to the same size agree.
Size SizeTrace::quotient_by_constant(Size a, Index b) {
  Polynomial whole;
  Polynomial left;
  Index constant = 0;
  for (const auto& [monomial, coefficient] : terms_of(a)) {
    if (monomial.empty()) {
      constant = coefficient;
    } else {
      (coefficient % b == 0 ? whole : left)[monomial] = coefficient;
    }
  }
  const Size taken_out = size_of(divided(whole, b)) + floor_div(constant, b);
  if (left.empty()) return taken_out;
  const Index shared = std::gcd(content_of(left), b);
  const Size dividend = size_of(divided(left, shared));
  const Index offset = floor_mod(constant, b) / shared;
  const Index divisor = b / shared;

  const auto& [first, times] = *dividend.expression_->terms->begin();
  const Atom& inner = atoms_[first[0]];
  if (left.size() == 1 && first.size() == 1 && times == 1 && inner.operation == Operation::quotient &&
      !inner.b.is_open() && inner.b.usual_ <= max_elements / divisor) {
    return taken_out + (inner.a + inner.b * offset) / (inner.b * divisor);
  }
  return taken_out + atom_for(Operation::quotient, dividend + offset, divisor);
}

Size SizeTrace::rest(Size a, Size b) {
  if (b.usual_ <= 0 || b <= 0) return Formulas::apply(Operation::rest, a.fixed(), b.fixed());
  if (b.expression_ != nullptr) return exact_quotient(terms_of(a), terms_of(b)) ? 0 : atom_for(Operation::rest, a, b);
  Polynomial left = terms_of(a);
  std::erase_if(left, [&](const auto& entry) { return entry.second % b.usual_ == 0; });
  const Size dividend = size_of(std::move(left));
  return dividend.is_open() ? atom_for(Operation::rest, dividend, b) : dividend % b;
}

Number SizeTrace::add_step(Operation operation, Number a, Number b) {
  formulas_.steps.push_back({operation, a, b});
  return {.formula = static_cast<int>(formulas_.usual.size() + formulas_.steps.size()) - 1};
}

Number SizeTrace::number_of_atom(int atom) {
  Atom& own = atoms_[atom];
  if (own.formula < 0 && own.operation) {
    const Number a = number(own.a);
    own.formula = add_step(*own.operation, a, number(own.b)).formula;
  }
  return {.formula = own.formula};
}

Number SizeTrace::number(Size size) {
  size = current(size);
  if (size.expression_ == nullptr) return {size.usual_};
  if (size.expression_->formula >= 0) return {.formula = size.expression_->formula};
  SizeTrace& trace = *size.expression_->trace;
  Number sum{0};
  for (const auto& [monomial, coefficient] : *size.expression_->terms) {
    Number term{coefficient};
    for (const int atom : monomial) {
      const Number factor = trace.number_of_atom(atom);
      term = term == Number{1} ? factor : trace.add_step(Operation::product, term, factor);
    }
    sum = sum == Number{0} ? term : trace.add_step(Operation::sum, sum, term);
  }
  trace.expressions_.at(*size.expression_->terms).formula = sum.formula;
  return sum;
}

Size SizeTrace::simpler(Size a, Size b) {
  const auto latest_atom = [](Size size) {
    int latest = -1;
    for (const auto& entry : terms_of(current(size)))
      latest = std::max(latest, entry.first.empty() ? -1 : entry.first.back());
    return latest;
  };
  return latest_atom(b) < latest_atom(a) ? b : a;
}

}  // namespace texelnet
