#include "compiler/precisions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/half.hpp"
#include "core/printable.hpp"

namespace texelnet::compiler {
namespace {

using ir::PerTerm;
using ir::PrecisionRule;
using ir::Role;
using ir::Term;
using Kind = Term::Kind;

bool has_operand_among(const Term& term, const PerTerm<bool>& marked) {
  return std::any_of(term.operands.begin(), term.operands.end(), [&](const Term* operand) { return marked[*operand]; });
}

bool is_past_halves(float value) { return std::isfinite(value) && std::abs(value) > max_half; }

bool has_values_past_halves(const Tensor& constant) {
  if (size_of(constant.type()) == 1 || summarise(constant).largest <= max_half) return false;
  const FloatReader values(constant);
  for (Index i = 0, count = std::ssize(constant); i < count; ++i) {
    if (is_past_halves(values[i])) return true;
  }
  return false;
}

// What comes from a constant that fp16 cannot hold, such as a mask of -3.4e38, up to the next kernel.
PerTerm<bool> terms_past_halves(const ir::Terms& terms) {
  PerTerm<bool> is_past(terms.all().size());
  for (const Term& term : terms.all()) {
    if (term.kind == Kind::constant) is_past[term] = has_values_past_halves(term.value);
    if (term.kind == Kind::remap) is_past[term] = is_past_halves(term.map.fill);
    if (term.kind == Kind::kernel || term.expression.role == Role::test) continue;
    for (const Term* operand : term.operands) {
      const bool is_bound = term.expression.role == Role::limit && operand->kind == Kind::constant;
      is_past[term] = is_past[term] || (is_past[*operand] && !is_bound);
    }
  }
  return is_past;
}

// The kernels that read an exponential, even a scaled or masked one. Each softmax has one, however it is written.
PerTerm<bool> kernels_of_exponentials(const ir::Terms& terms) {
  PerTerm<bool> is_exponential(terms.all().size());
  PerTerm<bool> found(terms.all().size());
  for (const Term& term : terms.all()) {
    const Role role = term.expression.role;
    const bool reads_one = has_operand_among(term, is_exponential);
    const bool keeps_it = term.kind != Kind::pointwise || role == Role::product || role == Role::choice;
    found[term] = term.kind == Kind::kernel && (reads_one || term.traits.exponentiates);
    is_exponential[term] = role == Role::exponential || (term.kind != Kind::kernel && reads_one && keeps_it);
  }
  return found;
}

// What is computed from a statistic or an index is one too. What only has one broadcast onto it is not, unless it
// is a mere vector, such as the scales of a quantised product.
bool inherits_fp32(const Term& term, const PerTerm<bool>& is_raised) {
  if (term.precision_rule == PrecisionRule::as_first_operand) return is_raised[*term.operands[0]];
  if (term.kind == Kind::kernel || term.precision_rule == PrecisionRule::small_integer) return false;
  return std::any_of(term.operands.begin(), term.operands.end(), [&](const Term* operand) {
    return is_raised[*operand] &&
           (term.kind == Kind::concat || term.shape.size() == 1 || operand->usual_count() >= term.usual_count());
  });
}

// Rounding can decide a comparison, unless that only asks for a sign.
bool compares_closely(const Term& term) {
  const auto is_zero = [](const Term* operand) { return operand->is_scalar() && FloatReader(operand->value)[0] == 0; };
  return term.expression.role == Role::test && std::none_of(term.operands.begin(), term.operands.end(), is_zero);
}

// Marks these terms, and all that they come from, back to the nearest kernels that compute new values.
void mark_back_to_kernels(std::vector<const Term*> waiting, PerTerm<bool>& marked) {
  while (!waiting.empty()) {
    const Term& term = *waiting.back();
    waiting.pop_back();
    if (term.expression.role == Role::test || std::exchange(marked[term], true)) continue;
    if (term.kind == Kind::kernel && term.precision_rule != PrecisionRule::as_first_operand) continue;
    waiting.insert(waiting.end(), term.operands.begin(), term.operands.end());
  }
}

// The terms of the inputs and layers that give one of these tensors.
PerTerm<bool> terms_named(const Lowered& lowered, const std::set<std::string>& names) {
  const auto is_listed = [&](const std::string& name) { return names.count(printable(name)) != 0; };
  PerTerm<bool> named(lowered.terms.all().size());
  if (names.empty()) return named;
  for (std::size_t i = 0; i < lowered.inputs.size(); ++i) {
    named[*lowered.inputs[i]] = is_listed(lowered.graph.inputs[i].name);
  }
  const auto is_named = [&](const graph::Node& node) {
    return std::any_of(node.tensor_names.begin(), node.tensor_names.end(), is_listed);
  };
  for (const Term& term : lowered.terms.all()) named[term] = named[term] || is_named(lowered.node_of(term));
  // A layer such as Identity makes no term, and gives an earlier one.
  for (const graph::Node& node : lowered.graph.nodes) {
    const Term* result = lowered.values[node.outputs[0]];
    if (result != nullptr && is_named(node)) named[*result] = true;
  }
  return named;
}

// The operands of the kernels that feed a sine. An angle is often a position or a time, multiplied by a matrix.
std::vector<const Term*> factors_of_angles(const ir::Terms& terms, const PerTerm<bool>& is_angle) {
  std::vector<const Term*> factors;
  for (const Term& term : terms.all()) {
    if (is_angle[term] && term.kind == Kind::kernel) {
      factors.insert(factors.end(), term.operands.begin(), term.operands.end());
    }
  }
  return factors;
}

// Marks the way from a state to its next value, if it is added to there. Small additions would be rounded away.
void mark_accumulation(const ir::Terms& terms, const Term& state, const Term& next, PerTerm<bool>& marked) {
  PerTerm<bool> has_state(terms.all().size());
  for (const Term& term : terms.all()) {
    const bool mixes = term.traits.has_weights || term.expression.role == Role::test;
    has_state[term] = &term == &state || (!mixes && has_operand_among(term, has_state));
  }
  std::vector<const Term*> way;
  for (std::vector waiting{&next}; !waiting.empty();) {
    const Term* term = waiting.back();
    waiting.pop_back();
    if (!std::exchange(has_state[*term], false)) continue;
    way.push_back(term);
    waiting.insert(waiting.end(), term->operands.begin(), term->operands.end());
  }
  const auto only_picks = [](const Term* term) { return term->computes_no_value() || term->kind == Kind::input; };
  if (std::all_of(way.begin(), way.end(), only_picks)) return;
  for (const Term* term : way) marked[*term] = true;
}

// Halves can count a term's steps only if its values are still on them. What is picked from rounded values is not, and
// counting would move it: ArgMax would then find no element that equals the largest.
void narrow_what_loses_nothing(const ir::Terms& terms, Precisions& chosen) {
  PerTerm<bool> is_off_steps(terms.all().size());
  for (const Term& term : terms.all()) {
    const bool picks_off_steps = term.computes_no_value() && has_operand_among(term, is_off_steps);
    const bool is_half = chosen[term] == Precision::fp16;
    chosen.is_narrowed[term] = !is_half && !picks_off_steps && term.bounds.fits_halves();
    is_off_steps[term] = picks_off_steps || (is_half && term.kind != Kind::constant && !term.bounds.is_whole());
  }
}

PerTerm<Precision> usual_precisions(const Lowered& lowered, const Settings& settings) {
  const bool is_fp16 = settings.precision != Precision::fp32;
  PerTerm<Precision> usual(lowered.terms.all().size(), is_fp16 ? Precision::fp16 : Precision::fp32);
  if (settings.names_precision) return usual;
  const auto follow = [&](const Term& term, int value) {
    if (lowered.graph.values[value].type == DataType::float16) usual[term] = Precision::fp16;
  };
  for (std::size_t i = 0; i < lowered.inputs.size(); ++i) follow(*lowered.inputs[i], lowered.graph.inputs[i].value);
  for (const Term& term : lowered.terms.all()) {
    if (term.node >= 0) follow(term, lowered.node_of(term).outputs[0]);
  }
  return usual;
}

}  // namespace

Precisions choose_precisions(const Lowered& lowered, const Settings& settings) {
  const std::deque<Term>& terms = lowered.terms.all();
  Precisions chosen{settings.precision != Precision::fp32, usual_precisions(lowered, settings),
                    terms_past_halves(lowered.terms), terms_named(lowered, settings.precision_choice.weights),
                    PerTerm<bool>(terms.size())};
  const auto for_each_state = [&](const auto& visit) {
    for (std::size_t i = 0; i < lowered.inputs.size(); ++i) {
      const graph::Port& port = lowered.graph.inputs[i];
      if (port.is_fed() && lowered.outputs[port.fed_by] != nullptr)
        visit(*lowered.inputs[i], *lowered.outputs[port.fed_by]);
    }
  };
  for_each_state(
      [&](const Term& state, const Term& next) { mark_accumulation(lowered.terms, state, next, chosen.is_raised); });

  // Some terms need 32 bits for their own values, and hand that on. Others need them for their readers' sake.
  const PerTerm<bool> reads_exponential = kernels_of_exponentials(lowered.terms);
  PerTerm<bool> is_exact(terms.size());
  PerTerm<bool> is_unrounded(terms.size());
  PerTerm<bool> is_angle(terms.size());
  for (const Term& term : terms) {
    if (term.precision_rule == PrecisionRule::fp32) chosen.has_raised_weights[term] = chosen.is_raised[term] = true;
    if (reads_exponential[term] || term.precision_rule == PrecisionRule::wide_sums ||
        inherits_fp32(term, chosen.is_raised))
      chosen.is_raised[term] = true;
    if (term.exact_operand != nullptr) mark_back_to_kernels({term.exact_operand}, is_exact);
    if (term.expression.role == Role::periodic) mark_back_to_kernels(term.operands, is_angle);
    if (reads_exponential[term] || compares_closely(term)) mark_back_to_kernels(term.operands, is_unrounded);
  }
  mark_back_to_kernels(factors_of_angles(lowered.terms, is_angle), is_unrounded);
  for (std::size_t i = 0; i < lowered.outputs.size(); ++i) {
    const bool is_wanted = lowered.graph.outputs[i].is_inner && lowered.outputs[i] != nullptr;
    if (is_wanted) mark_back_to_kernels({lowered.outputs[i]}, is_unrounded);
  }

  for (std::size_t i = 0; i < lowered.inputs.size(); ++i) {
    if (lowered.graph.inputs[i].is_inner) is_unrounded[*lowered.inputs[i]] = true;
  }

  // Those hand it on only to their copies, which must have the same values.
  const PerTerm<bool> is_named = terms_named(lowered, settings.precision_choice.tensors);
  for (const Term& term : terms) {
    const bool copies = term.only_picks() || term.precision_rule == PrecisionRule::as_first_operand;
    is_exact[term] = is_exact[term] || is_angle[term];
    if (is_exact[term]) chosen.has_raised_weights[term] = true;
    if (is_exact[term] || is_unrounded[term] || is_named[term] || (copies && inherits_fp32(term, chosen.is_raised))) {
      chosen.is_raised[term] = true;
    }
  }

  // A state loses nothing on its way to the next frame.
  for_each_state([&](const Term& state, const Term& next) {
    if (chosen.is_raised[next]) chosen.is_raised[state] = true;
  });

  narrow_what_loses_nothing(lowered.terms, chosen);
  return chosen;
}

Storage plain_storage(Precision precision, const DeviceProfile& device) {
  if (precision == Precision::fp16 && device.limits.renders_half) return Storage::half;
  return device.storage_of_floats();
}

}  // namespace texelnet::compiler
