#include "compiler/integers.hpp"

#include <algorithm>
#include <limits>

#include "core/data_type.hpp"
#include "layers/bounds_rules.hpp"
#include "layers/lowering.hpp"

namespace texelnet::compiler {
namespace {

using ir::Role;
using ir::Term;

constexpr double no_limit = std::numeric_limits<double>::infinity();
constexpr auto last_exact = static_cast<double>(max_exact_integer);

// The next integer rounds to last_exact, which is therefore in doubt unless the arithmetic tells the two apart.
constexpr double last_certain = last_exact - 1;

// Sums of such addends, as of products of bytes, are as good in floats as their one rounding to a float would be.
constexpr double largest_small_addend = 65536;

std::string past_the_limit(const char* what) {
  return text(what, " past ", max_exact_integer, ", beyond which the GPU is not exact");
}

void check_size(ir::Terms& terms, const Term* term, double limit, const char* what = "an integer") {
  terms.check(term, {-limit, limit}, past_the_limit(what), ErrorCode::unsupported);
}

const Term* size_of_each(ir::Terms& terms, const Term* term) {
  if (term->bounds.lowest >= 0) return term;
  return terms.with_rule(ir::PrecisionRule::fp32,
                         terms.pointwise({"abs($a)", 1, Role::product, layers::bounds::absolute}, {term}));
}

bool are_exact_as_floats(const Tensor& constant) {
  if (!is_wide_integer(constant.type())) return true;
  const Tensor wide = constant.cast(DataType::int64);
  return std::all_of(wide.integers().begin(), wide.integers().end(), [](Index number) {
    const auto rounded = static_cast<float>(number);
    return rounded < 0x1p63F && static_cast<Index>(rounded) == number;
  });
}

// A partial sum can pass the limit although the whole does not. None does if the addends' sizes stay within it.
void check_partial_sums(ir::Terms& terms, const Term& sum) {
  std::vector<const Term*> sizes;
  sizes.reserve(sum.operands.size());
  for (const Term* operand : sum.operands) sizes.push_back(size_of_each(terms, operand));
  const std::shared_ptr<const ir::Kernel> unsigned_sum = sum.kernel->without_signs();
  const Term* total = terms.kernel(unsigned_sum ? unsigned_sum : sum.kernel, sum.shape, sizes);
  check_size(terms, terms.with_rule(ir::PrecisionRule::fp32, total), last_certain, "integers whose sizes add up");
}

}  // namespace

IntegerRules::IntegerRules(const graph::Graph& graph)
    : graph_(graph), must_be_exact_(graph.values.size()), is_read_(graph.values.size()) {
  for (const graph::Port& port : graph.outputs)
    must_be_exact_[port.value] = !is_floating(graph.values[port.value].type);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) find_uses(*node);
}

void IntegerRules::find_uses(const graph::Node& node) {
  const bool only_picks = node.definition->only_picks(graph_.call_of(node));
  const graph::Positions indices = node.definition->signature().index_inputs;
  for (int position = 0; position < std::ssize(node.inputs); ++position) {
    const int input = node.inputs[position];
    if (input == graph::no_value || is_floating(graph_.values[input].type)) continue;
    is_read_[input] = true;
    const bool is_index = indices.contains(position);
    for (const int output : node.outputs) {
      const bool stays_whole = !is_floating(graph_.values[output].type);
      if (is_index || (stays_whole && (!only_picks || must_be_exact_[output]))) must_be_exact_[input] = true;
    }
  }
}

void IntegerRules::start(ir::Terms& terms, int value, const Term* input) {
  const DataType type = graph_.values[value].type;
  terms.with_bounds(ir::Bounds::of(type), input);
  // fp16 holds integers only up to 2048.
  if (!is_floating(type) && size_of(type) > 1) terms.with_rule(ir::PrecisionRule::fp32, input);
  limits_.resize(terms.all().size(), no_limit);
  if (!is_wide_integer(type)) return;
  if (must_be_exact_[value]) {
    check_size(terms, input, last_exact);
    terms.with_bounds(ir::Bounds::whole(std::max(input->bounds.lowest, -last_exact), last_exact), input);
  } else {
    limits_[input->id] = last_certain;
  }
}

const Term* IntegerRules::finish(ir::Terms& terms, const graph::Node& node, std::size_t first_term, int value,
                                 const Term* result) {
  const graph::Call call = graph_.call_of(node);
  const DataType type = graph_.values[value].type;
  const bool reads_integers = !is_floating(call.type());
  const bool is_calculated =
      reads_integers && !is_floating(type) && type != DataType::boolean && !node.definition->only_picks(call);
  for (std::size_t i = first_term; i < terms.all().size() && is_calculated; ++i) {
    const Term& term = terms.all()[i];
    if (term.precision_rule != ir::PrecisionRule::small_integer) terms.with_rule(ir::PrecisionRule::fp32, &term);
  }
  follow_new_terms(terms, reads_integers, must_be_exact_[value]);

  // Doubles are held as floats too, but models count on theirs for integers of any size.
  if (reads_integers && type == DataType::float64) require_exact(terms, result);
  if (call.type() == DataType::float64 && is_wide_integer(type)) limits_[result->id] = last_certain;
  if (is_floating(type)) return result;

  if (reads_integers) result = within_type(terms, value, result, is_calculated);
  return size_of(type) == 1 ? result : terms.with_rule(ir::PrecisionRule::fp32, result);
}

const Term* IntegerRules::within_type(ir::Terms& terms, int value, const Term* result, bool is_calculated) {
  const DataType type = graph_.values[value].type;
  const Range range = range_of(type);
  if (range.holds(result->bounds) && (result->bounds.is_whole() || !is_calculated)) return result;

  // Reading an output back wraps a negative number exactly, which a float could not.
  const bool is_wide = is_wide_integer(type);
  if (is_wide ? is_read_[value] && range.lowest == 0 && result->bounds.lowest < 0 : is_calculated) {
    result = layers::wrapped(terms, result, type);
    follow_new_terms(terms, true, true);
  }
  if (is_wide && is_read_[value]) {
    terms.check(result, {range.lowest, static_cast<float>(range.highest)}, text("integers that overflow ", type),
                ErrorCode::unsupported);
  }
  return result;
}

// The terms that the checks add are not followed themselves.
void IntegerRules::follow_new_terms(ir::Terms& terms, bool hold_integers, bool counts_every_digit) {
  for (const std::size_t end = terms.all().size(); limits_.size() < end;) {
    const Term& term = terms.all()[limits_.size()];
    limits_.push_back(hold_integers || term.kind == Term::Kind::constant ? limit_of(term) : no_limit);
    if (!hold_integers || term.computes_no_value()) continue;
    if (!term.addends) {
      check_operands(terms, term);
      continue;
    }
    const bool has_both_signs = term.addends->lowest < 0 && term.addends->highest > 0;
    const bool digits_count = counts_every_digit || term.addends->largest_size() > largest_small_addend;
    if (is_rounded(&term) && has_both_signs && digits_count) check_partial_sums(terms, term);
  }
  limits_.resize(terms.all().size(), no_limit);
}

double IntegerRules::exact_up_to(const Term& term) const {
  return term.id < std::ssize(limits_) ? limits_[term.id] : no_limit;
}

double IntegerRules::limit_of(const Term& term) const {
  if (term.bounds.largest_size() <= last_certain) return no_limit;
  if (term.kind == Term::Kind::constant) return are_exact_as_floats(term.value) ? no_limit : last_certain;
  double limit = no_limit;
  if (!term.computes_no_value()) {
    limit = term.kind == Term::Kind::kernel && term.bounds.largest_size() > last_exact ? last_certain : last_exact;
  }
  for (const Term* operand : term.operands) {
    if (is_rounded(operand)) limit = std::min(limit, exact_up_to(*operand));
  }
  return limit;
}

void IntegerRules::require_exact(ir::Terms& terms, const Term* term) const {
  check_size(terms, term, exact_up_to(*term));
}

void IntegerRules::require_small(ir::Terms& terms, const Term* term) const {
  check_size(terms, term, std::min(exact_up_to(*term), last_exact));
}

void IntegerRules::check_operands(ir::Terms& terms, const Term& term) const {
  const std::vector<const Term*>& operands = term.operands;
  const bool reads_rounded =
      std::any_of(operands.begin(), operands.end(), [&](auto* each) { return is_rounded(each); });
  switch (term.expression.role) {
    case Role::product:
      break;
    case Role::sum:
    case Role::difference:
      if (reads_rounded) check_cancelling(terms, term);
      break;
    case Role::test:
      if (reads_rounded && operands.size() == 2) {
        const Term* smaller = terms.pointwise({"min($a, $b)", 1, Role::limit, layers::bounds::least},
                                              {size_of_each(terms, operands[0]), size_of_each(terms, operands[1])});
        check_size(terms, smaller, std::min(exact_up_to(*operands[0]), exact_up_to(*operands[1])), "two integers");
      }
      break;
    case Role::quotient:
      require_small(terms, operands[0]);
      terms.check(size_of_each(terms, operands[1]), {.lowest = 1}, "a divisor of zero");
      break;
    default:
      for (const Term* operand : operands) require_small(terms, operand);
  }
}

void IntegerRules::check_cancelling(ir::Terms& terms, const Term& sum) const {
  const Term* a = sum.operands[0];
  const Term* b = sum.operands[1];
  const Range added = sum.expression.role == Role::sum ? b->bounds : layers::bounds::negated(b->bounds);
  if ((a->bounds.lowest >= 0 && added.lowest >= 0) || (a->bounds.highest <= 0 && added.highest <= 0)) return;
  const auto limit = static_cast<float>(std::min(exact_up_to(*a), exact_up_to(*b)));
  const Term* cancels =
      terms.pointwise(text("tn_cancels($a, $b, $c, ", ir::literal(limit), ")"), {&sum, a, b}, 6, Role::test);
  terms.check(cancels, {0, 0}, past_the_limit("an integer"), ErrorCode::unsupported);
}

}  // namespace texelnet::compiler
