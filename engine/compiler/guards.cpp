#include "compiler/guards.hpp"

#include <algorithm>
#include <limits>

#include "compiler/proofs.hpp"
#include "layers/reduce.hpp"

namespace texelnet::compiler {
namespace {

using ir::Term;

const Term* without_reshapes(const Term* term) {
  while (term->keeps_elements()) term = term->operands[0];
  return term;
}

const Term* verdict_of(ir::Terms& terms, const ir::Check& check) {
  const auto bound = [&](double value) {
    constexpr double largest = std::numeric_limits<float>::max();
    return terms.scalar(static_cast<float>(std::clamp(value, -largest, largest)));
  };
  const Term* outside =
      terms.pointwise("tn_is_outside($a, $b, $c)",
                      {check.term, bound(check.allowed.lowest), bound(check.allowed.highest)}, 5, ir::Role::test);
  return terms.reshape(
      layers::reduce(terms, outside, layers::axes_from(0, rank_of(outside->shape)), layers::Combine::max), {1});
}

}  // namespace

void Guards::place_new_checks(ir::Terms& terms, const graph::Graph& graph, const std::vector<const Term*>& inputs) {
  of_inputs.resize(inputs.size());
  for (; placed_ < terms.checks().size(); ++placed_) {
    const ir::Check& check = terms.checks()[placed_];
    const std::string layer = check.node < 0 ? "" : graph.nodes[check.node].label();

    // A state's own check is for its first value. The host never sees the later ones.
    const std::size_t input = std::find(inputs.begin(), inputs.end(), without_reshapes(check.term)) - inputs.begin();
    if (input < inputs.size() && (layer.empty() || !graph.inputs[input].is_fed())) {
      of_inputs[input].push_back({check.allowed, check.code,
                                  text("which ", layer.empty() ? "" : text("for ", layer, " "), "is ", check.offence)});
    } else if (!is_sure_to_hold(check)) {
      each_verdict_.push_back(verdict_of(terms, check));
      failures.push_back({check.code, text(layer, " meets ", check.offence)});
    }
  }
}

void Guards::join_verdicts(ir::Terms& terms) {
  if (!each_verdict_.empty()) verdicts = terms.concat(each_verdict_, 0);
}

}  // namespace texelnet::compiler
