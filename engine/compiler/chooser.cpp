#include "compiler/chooser.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/printable.hpp"
#include "layers/pointwise.hpp"

namespace texelnet::compiler {

using ir::Term;

graph::Graph without_rounding(graph::Graph graph) {
  const auto rounding = graph::Access::data(Layer("Round")).definition;
  const auto passing = std::make_shared<layers::Pointwise>(layers::Formula{"Round", "$a", ir::Terms::costly, nullptr});
  for (graph::Node& node : graph.nodes) {
    if (node.definition == rounding) node.definition = passing;
  }
  return graph;
}

Chooser::Chooser(const Outline& outline, PrecisionChoice& choice)
    : outline_(outline),
      choice_(choice),
      pass_of_(outline.lowered.terms.all().size()),
      readers_(outline.lowered.terms.all().size()) {
  for (const Fused& pass : outline.fusion.passes) pass_of_[*pass.result] = &pass;
  for (const Term& term : outline.lowered.terms.all()) {
    for (const Term* operand : std::set(term.operands.begin(), term.operands.end()))
      readers_[*operand].push_back(&term);
  }
}

// Empty for the copy of an input or a constant to an output.
std::string Chooser::name_of(const Term& term) const {
  const Lowered& lowered = outline_.lowered;
  const auto input = std::find(lowered.inputs.begin(), lowered.inputs.end(), &term);
  if (input != lowered.inputs.end()) return printable(lowered.graph.inputs[input - lowered.inputs.begin()].name);
  return term.node < 0 ? "" : printable(lowered.node_of(term).tensor_names.back());
}

bool Chooser::is_pending_layer(const Term& term) const {
  return !outline_.fusion.is_stored[term] && term.node >= 0 && term.kind == Term::Kind::pointwise &&
         outline_.lowered.node_of(term).definition->is_pointwise();
}

// Another device may store a convolution's result where this one stores its activation, or anything between the two.
void Chooser::add_tensor(const Term& stored) {
  std::vector<const Term*> alike{&stored};
  const Fused* pass = pass_of_[stored];
  for (const Term* term = pass != nullptr ? pass->source : &stored; term != &stored; term = readers_[*term][0]) {
    alike.push_back(term);
    if (readers_[*term].size() != 1) break;
  }
  while (readers_[*alike[0]].size() == 1 && is_pending_layer(*readers_[*alike[0]][0])) {
    alike.insert(alike.begin(), readers_[*alike[0]][0]);
  }
  for (const Term* term : alike) choice_.tensors.insert(name_of(*term));
  choice_.tensors.erase("");
}

void Chooser::add_sources(const Term& result, int reach) {
  std::set<const Term*> seen{&result};
  std::vector<const Term*> nearest{&result};
  for (int distance = 0; distance <= reach && !nearest.empty(); ++distance) {
    for (const Term* term : std::exchange(nearest, {})) {
      if (term->kind == Term::Kind::constant) continue;
      add_tensor(*term);
      const Fused* pass = pass_of_[*term];
      if (pass == nullptr) continue;
      if (pass->source->traits.has_weights) choice_.weights.insert(name_of(*pass->source));
      std::copy_if(pass->reads.begin(), pass->reads.end(), std::back_inserter(nearest),
                   [&](const Term* read) { return seen.insert(read).second; });
    }
  }
}

const PrecisionChoice& Chooser::everything() {
  for (const Fused& pass : outline_.fusion.passes) add_sources(*pass.result, 1);
  return choice_;
}

}  // namespace texelnet::compiler
