#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/shape.hpp"

namespace texelnet {

// A number in a plan: a constant, or the result of one of the plan's formulas.
struct Number {
  Index constant = 0;
  int formula = -1;

  bool is_open() const { return formula >= 0; }
  bool operator==(const Number&) const = default;
};

// The results of some formulas, for one frame's sizes.
struct Numbers {
  Index operator[](const Number& number) const { return number.is_open() ? results[number.formula] : number.constant; }
  Shape operator[](std::span<const Number> list) const;

  std::vector<Index> results;
};

// How the numbers of a plan follow from its variables, which are a frame's open sizes, and when the plan holds.
struct Formulas {
  // Quotients round down. `scaled` multiplies by the float whose bits its second operand holds, and truncates.
  enum class Operation { sum, product, quotient, rest, least, greatest, scaled };
  struct Step {
    Operation operation;
    Number a;
    Number b;
  };
  struct Condition {
    Number number;
    Index least;
    Index most;
    bool is_outside = false;  // The number must not be in that range.
    std::string layer = {};   // That needs it. Empty for a capacity.
  };

  static Index apply(Operation operation, Index a, Index b);
  // Nothing if a condition fails. None does for the usual variables.
  std::optional<Numbers> evaluate(std::span<const Index> variables) const;
  Numbers for_usual() const;

  // The first that fails, or null.
  const Condition* broken_by(std::span<const Index> variables) const;

  std::vector<Index> usual;  // The variables of the frame that they were made for. These count as the first formulas.
  std::vector<Step> steps;
  std::vector<Condition> conditions;

 private:
  Numbers results_of(std::span<const Index> variables) const;
  const Condition* broken_by(const Numbers& numbers) const;
};

}  // namespace texelnet
