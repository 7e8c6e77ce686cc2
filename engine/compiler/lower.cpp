#include "compiler/lower.hpp"

#include <algorithm>
#include <map>

#include "compiler/nans.hpp"
#include "core/data_type.hpp"
#include "graph/feedback.hpp"
#include "layers/channel_moves.hpp"
#include "layers/lowering.hpp"

namespace texelnet::compiler {
namespace {

bool is_next_state(const graph::Graph& graph, int value) {
  return std::any_of(graph.inputs.begin(), graph.inputs.end(), [&](const graph::Port& port) {
    return port.is_fed() && graph.outputs[port.fed_by].value == value;
  });
}

// The nodes that give a state's next value by appending to it, and the axis of each.
std::map<int, int> appending_nodes(const graph::Graph& graph) {
  const std::vector<int> makers = graph.makers();
  std::map<int, int> axes;
  for (const graph::Port& port : graph.inputs) {
    const int maker = port.is_fed() ? makers[without_identities(graph, makers, graph.outputs[port.fed_by].value)] : -1;
    if (maker < 0) continue;
    const graph::Node& node = graph.nodes[maker];
    const std::optional<Index> along = node.definition->as_concat(node.attributes);
    if (!along || without_identities(graph, makers, node.inputs[0]) != port.value) continue;
    const Sizes& shape = graph.values[port.value].sizes;
    const int axis = resolve_axis(*along, rank_of(shape));
    // What lies between the channels and the width is one axis to a shader, and can only grow at its end.
    const bool stays_in_place = axis <= 2 || axis == rank_of(shape) - 1;
    if (stays_in_place && shape[axis].is_open()) axes[maker] = axis;
  }
  return axes;
}

const ir::Term* lower_append(const layers::Lowering& lowering, int axis) {
  std::vector<const ir::Term*> added;
  for (int i = 1; i < lowering.call.count(); ++i) {
    if (!surely_equal(element_count(lowering.call.sizes(i)), 0)) added.push_back(lowering.input(i));
  }
  if (added.empty()) return lowering.input(0);
  return lowering.terms.append_in_place(lowering.input(0), lowering.terms.concat(added, axis), axis);
}

// Whether a pointwise layer can take all its inputs as columns, with none of them moving.
bool stays_in_columns(const Lowered& lowered, const graph::Node& node) {
  const graph::Operand& output = lowered.graph.values[node.outputs[0]];
  if (!node.definition->is_pointwise() || !is_floating(output.type) || output.sizes.size() < 3) return false;
  bool has_columns = false;
  for (const int id : node.inputs) {
    if (id == graph::no_value) continue;
    const graph::Operand& input = lowered.graph.values[id];
    if (input.value && is_one_row(input.sizes)) continue;
    has_columns = lowered.values[id] != nullptr && lowered.values[id]->columns != nullptr && is_floating(input.type) &&
                  surely_equal(input.sizes, output.sizes);
    if (!has_columns) break;
  }
  return has_columns;
}

const ir::Term* lower_in_columns(const layers::GpuOperator& definition, layers::Lowering lowering) {
  ir::Terms& terms = lowering.terms;
  lowering.input = [&terms, &call = lowering.call, rows = lowering.input](int position) {
    const Tensor& constant = call.value(position);
    if (!constant) return rows(position)->columns;
    return terms.constant(constant.reshaped(constant.size() == 1 ? Shape() : Shape{1, std::ssize(constant), 1}));
  };
  return terms.from_columns(definition.lower(lowering)[0], lowering.output_shape());
}

void lower_node(Lowered& lowered, const graph::Node& node, std::optional<int> appends_along) {
  require_support(node.definition->has_shader(), "it has no shader");
  const auto* definition = static_cast<const layers::GpuOperator*>(node.definition.get());

  const auto input = [&](int position) {
    const int id = node.inputs[position];
    const graph::Operand& operand = lowered.graph.values[id];
    require_support(!surely_equal(element_count(operand.sizes), 0), "its input ", position, " is empty");
    if (lowered.values[id] == nullptr) lowered.values[id] = layers::known_term(lowered.terms, operand);
    return lowered.values[id];
  };
  std::vector<graph::Operand> outputs;
  outputs.reserve(node.outputs.size());
  for (int id : node.outputs) outputs.push_back(lowered.graph.values[id]);

  const std::size_t first_term = lowered.terms.all().size();
  const graph::Call call = lowered.graph.call_of(node);
  const layers::Lowering lowering{call,          outputs, node.affine,
                                  lowered.terms, input,   lowered.integers.must_be_exact(node.outputs[0])};
  const std::vector<const ir::Term*> terms = appends_along ? std::vector{lower_append(lowering, *appends_along)}
                                             : stays_in_columns(lowered, node)
                                                 ? std::vector{lower_in_columns(*definition, lowering)}
                                                 : definition->lower(lowering);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].value) continue;  // It is empty.
    const bool is_new = terms[i]->id >= static_cast<int>(first_term);
    const ir::Term* term =
        is_new && is_floating(outputs[i].type) ? layers::with_plain_channel_moves(lowered.terms, terms[i]) : terms[i];
    lowered.values[node.outputs[i]] = lowered.integers.finish(lowered.terms, node, first_term, node.outputs[i], term);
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
    Sizes shape = graph.values[port.value].sizes;
    if (turned.inputs[inputs.size()]) shape = {shape[0], shape[3], shape[1], shape[2]};
    const ir::Term* input = terms.input(surely_equal(element_count(shape), 0) ? Sizes() : shape);
    integers.start(terms, port.value, input);
    inputs.push_back(values[port.value] = input);
  }
  guards.place_new_checks(terms, graph, inputs);
  const std::map<int, int> appending = appending_nodes(graph);
  for (int number = 0; number < std::ssize(graph.nodes); ++number) {
    terms.start_node(number);
    const graph::Node& node = graph.nodes[number];
    graph.start_on(node);
    if (turned.absorbs[number]) {
      values[node.outputs[0]] = values[node.inputs[0]];
    } else {
      const auto axis = appending.find(number);
      blaming(node.label(),
              [&] { lower_node(*this, node, axis == appending.end() ? std::nullopt : std::optional(axis->second)); });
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
