#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/shape.hpp"

// Sums of products of unknowns, which are numbered. Equal ones have the same form, however they were computed.
namespace texelnet {

// The unknowns of one product, sorted. A constant has none.
using Monomial = std::vector<int>;

struct ByDegree {
  bool operator()(const Monomial& a, const Monomial& b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};

// The coefficient of each product. None is zero.
using Polynomial = std::map<Monomial, Index, ByDegree>;

// Adds `other` times `coefficient` times `monomial`.
void add_multiple(Polynomial& sum, const Polynomial& other, Index coefficient = 1, const Monomial& monomial = {});

// Nothing unless it leaves no rest.
std::optional<Polynomial> exact_quotient(Polynomial dividend, const Polynomial& divisor);

// The greatest common divisor of its coefficients.
Index content_of(const Polynomial& polynomial);

}  // namespace texelnet
