#include "core/polynomial.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/formulas.hpp"

namespace texelnet {

void add_multiple(Polynomial& sum, const Polynomial& other, Index coefficient, const Monomial& monomial) {
  for (const auto& [unknowns, own] : other) {
    Monomial product;
    std::merge(unknowns.begin(), unknowns.end(), monomial.begin(), monomial.end(), std::back_inserter(product));
    const auto entry = sum.try_emplace(std::move(product), 0).first;
    entry->second = Formulas::apply(Formulas::Operation::sum, entry->second,
                                    Formulas::apply(Formulas::Operation::product, own, coefficient));
    if (entry->second == 0) sum.erase(entry);
  }
}

std::optional<Polynomial> exact_quotient(Polynomial dividend, const Polynomial& divisor) {
  const auto& [leading, leading_coefficient] = *divisor.rbegin();
  Polynomial quotient;
  while (!dividend.empty()) {
    const auto [unknowns, coefficient] = *dividend.rbegin();
    if (coefficient % leading_coefficient != 0) return std::nullopt;
    if (!std::includes(unknowns.begin(), unknowns.end(), leading.begin(), leading.end())) return std::nullopt;
    Monomial factor;
    std::set_difference(unknowns.begin(), unknowns.end(), leading.begin(), leading.end(), std::back_inserter(factor));
    add_multiple(dividend, divisor, -(quotient[factor] = coefficient / leading_coefficient), factor);
  }
  return quotient;
}

Index content_of(const Polynomial& polynomial) {
  Index content = 0;
  for (const auto& entry : polynomial) content = std::gcd(content, entry.second);
  return content;
}

}  // namespace texelnet
