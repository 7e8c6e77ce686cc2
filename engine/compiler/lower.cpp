#include "compiler/lower.hpp"

#include <algorithm>

#include "compiler/nans.hpp"
#include "core/data_type.hpp"
#include "layers/lowering.hpp"

namespace texelnet::compiler {
namespace {

bool is_next_state(const graph::Graph& graph, int value) {
  return std::any_of(graph.feedbacks.begin(), graph.feedbacks.end(),
                     [&](const graph::Feedback& feedback) { return graph.outputs[feedback.output].value == value; });
}

void lower_node(Lowered& lowered, const graph::Node& node) {
  const auto* definition = dynamic_cast<const layers::GpuOperator*>(node.definition.get());
  require_support(definition != nullptr, "it has no shader");
  const auto input = [&](int position) {
    const int id = node.inputs[position];
    require_support(element_count(lowered.graph.values[id].shape) > 0, "its input ", position, " is empty");
    if (lowered.values[id] == nullptr) lowered.values[id] = lowered.terms.constant(lowered.graph.values[id].value);
    return lowered.values[id];
  };
  std::vector<graph::Operand> outputs;
  outputs.reserve(node.outputs.size());
  for (int id : node.outputs) outputs.push_back(lowered.graph.values[id]);

  const std::size_t first_term = lowered.terms.all().size();
  const std::vector<const ir::Term*> terms =
      definition->lower({lowered.graph.call_of(node), outputs, node.affine, lowered.terms, input,
                         lowered.integers.must_be_exact(node.outputs[0])});
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].value) continue;  // It is empty.
    lowered.values[node.outputs[i]] =
        lowered.integers.finish(lowered.terms, node, first_term, node.outputs[i], terms[i]);
    // An error would grow from frame to frame.
    if (is_next_state(lowered.graph, node.outputs[i])) {
      lowered.integers.require_exact(lowered.terms, lowered.values[node.outputs[i]]);
    }
  }
  lowered.guards.place_new_checks(lowered.terms, lowered.graph, lowered.inputs);
}

}  // namespace

Lowered::Lowered(graph::Graph given)
    : graph(std::move(given)), integers(graph), turned(graph), values(graph.values.size()) {
  for (const graph::Port& port : graph.inputs) {
    // No layer reads an empty input, and no texture could hold it, so a scalar keeps its place.
    Shape shape = graph.values[port.value].shape;
    if (turned.inputs[inputs.size()]) shape = {shape[0], shape[3], shape[1], shape[2]};
    const ir::Term* input = terms.input(element_count(shape) == 0 ? Shape() : shape);
    integers.start(terms, port.value, input);
    inputs.push_back(values[port.value] = input);
  }
  guards.place_new_checks(terms, graph, inputs);
  for (int number = 0; number < std::ssize(graph.nodes); ++number) {
    terms.start_node(number);
    const graph::Node& node = graph.nodes[number];
    if (turned.absorbs[number]) {
      values[node.outputs[0]] = values[node.inputs[0]];
    } else {
      blaming(node.label(), [&] { lower_node(*this, node); });
    }
  }
  terms.start_node(-1);
  for (const graph::Port& port : graph.outputs) {
    const ir::Term* term = graph.values[port.value].value ? nullptr : values[port.value];
    // Only what a pass has drawn can be read back.
    const bool is_given =
        term != nullptr && (term->kind == ir::Term::Kind::input || term->kind == ir::Term::Kind::constant);
    outputs.push_back(is_given ? terms.pointwise("$a", {term}, 0, ir::Role::choice) : term);
  }
  guards.join_verdicts(terms);
  nan_losers = terms_that_lose_nans(*this);
}

double Lowered::exact_up_to(std::size_t output) const {
  const int value = graph.outputs[output].value;
  const bool may_be_rounded = outputs[output] != nullptr && is_wide_integer(graph.values[value].type);
  return may_be_rounded ? integers.exact_up_to(*values[value]) : Range().highest;
}

std::vector<const ir::Term*> Lowered::read_back() const {
  std::vector<const ir::Term*> all = outputs;
  all.push_back(guards.verdicts);
  std::erase(all, nullptr);
  return all;
}

const graph::Node& Lowered::node_of(const ir::Term& term) const {
  static const graph::Node copy_to_output{"Identity", "copy", nullptr, {}, {}, {}};
  return term.node < 0 ? copy_to_output : graph.nodes[term.node];
}

}  // namespace texelnet::compiler
