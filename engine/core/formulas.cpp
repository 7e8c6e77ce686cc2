#include "core/formulas.hpp"

#include <algorithm>

#include "core/half.hpp"
#include "core/text.hpp"

namespace texelnet {

Shape Numbers::operator[](std::span<const Number> list) const {
  Shape values;
  values.reserve(list.size());
  for (const Number& number : list) values.push_back((*this)[number]);
  return values;
}

// Conditions are tested last, so no operands may trap.
Index Formulas::apply(Operation operation, Index a, Index b) {
  switch (operation) {
    case Operation::sum:
      return static_cast<Index>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    case Operation::product:
      return static_cast<Index>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
    case Operation::quotient:
      return b > 0 ? a / b - (a % b < 0 ? 1 : 0) : 0;
    case Operation::rest:
      return b > 0 ? a % b + (a % b < 0 ? b : 0) : 0;
    case Operation::least:
      return std::min(a, b);
    case Operation::greatest:
      return std::max(a, b);
    case Operation::scaled:
      break;
  }
  const float product = static_cast<float>(a) * same_bits<float>(static_cast<std::int32_t>(b));
  return static_cast<Index>(std::clamp(product, -0x1p62F, 0x1p62F));
}

Numbers Formulas::results_of(std::span<const Index> variables) const {
  Numbers numbers;
  numbers.results.reserve(variables.size() + steps.size());
  numbers.results.assign(variables.begin(), variables.end());
  for (const Step& step : steps) numbers.results.push_back(apply(step.operation, numbers[step.a], numbers[step.b]));
  return numbers;
}

const Formulas::Condition* Formulas::broken_by(const Numbers& numbers) const {
  for (const Condition& condition : conditions) {
    const Index value = numbers[condition.number];
    if ((value < condition.least || value > condition.most) != condition.is_outside) return &condition;
  }
  return nullptr;
}

const Formulas::Condition* Formulas::broken_by(std::span<const Index> variables) const {
  return broken_by(results_of(variables));
}

std::optional<Numbers> Formulas::evaluate(std::span<const Index> variables) const {
  Numbers numbers = results_of(variables);
  return broken_by(numbers) == nullptr ? std::optional(std::move(numbers)) : std::nullopt;
}

Numbers Formulas::for_usual() const {
  std::optional<Numbers> numbers = evaluate(usual);
  if (!numbers) fail(ErrorCode::unsupported, "the sizes break a condition of the plan that was made for them");
  return std::move(*numbers);
}

}  // namespace texelnet
