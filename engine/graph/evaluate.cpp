#include "graph/evaluate.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "core/fitting.hpp"
#include "core/text.hpp"
#include "graph/control.hpp"
#include "graph/walk.hpp"

namespace texelnet::graph {
namespace {

void set_outputs(Graph& graph, const Node& node, const std::vector<Tensor>& results) {
  for (std::size_t i = 0; i < node.outputs.size(); ++i) graph.values[node.outputs[i]] = operand_of(results[i]);
}

void compute(Graph& graph, const Node& node, const StandIn& stand_in) {
  if (node.definition->as_loop() != nullptr)
    return set_outputs(graph, node, node.definition->reference(graph.call_of(node), {}));
  infer_outputs(graph, node);
  if (node.definition->has_reference()) return fill_outputs(graph, node);
  require_support(static_cast<bool>(stand_in), "it has no CPU reference");
  set_outputs(graph, node, stand_in(graph, node));
}

}  // namespace

void infer_outputs(Graph& graph, const Node& node) {
  const std::vector<Operand> outputs = node.definition->infer(graph.call_of(node));
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    Operand& output = graph.values[node.outputs[i]] = outputs.at(i);
    element_count(output.sizes.usual());  // It throws past the limits.
    const auto is_filled = [](const Size& size) { return size > 0; };
    if (!std::all_of(output.sizes.begin(), output.sizes.end(), is_filled)) output.value = empty_tensor(output);
  }
}

void fill_outputs(Graph& graph, const Node& node) {
  std::vector<Operand> outputs;
  outputs.reserve(node.outputs.size());
  for (int id : node.outputs) outputs.push_back(graph.values[id]);
  const auto is_empty = [](const Operand& output) { return element_count(output.shape()) == 0; };
  if (std::all_of(outputs.begin(), outputs.end(), is_empty)) return;

  std::vector<Tensor> results = node.definition->reference(graph.call_of(node), outputs);
  results.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) results[i] = results[i].cast(outputs[i].type);
  set_outputs(graph, node, results);
}

void require_fitting_shape(const Graph& graph, const Port& input, const Shape& shape) {
  if (input.has_any_rank) {
    return require_support(rank_of(shape) <= max_rank, "the input \"", input.name, "\" has more than ", max_rank,
                           " axes");
  }
  const Sizes& declared = graph.values[input.value].sizes;
  const auto fits = [](const Size& size, Index given) {
    return size.usual() == any_size ? given >= 0 : size.usual() == given;
  };
  require(std::equal(declared.begin(), declared.end(), shape.begin(), shape.end(), fits), "the input \"", input.name,
          "\" must have shape ", declared, ", not ", shape);
}

Tensor conform_input(const Graph& graph, const Port& input, const Tensor& given) {
  require(static_cast<bool>(given), "the input \"", input.name, "\" is missing");
  if (input.has_any_shape) return given;
  require_fitting_shape(graph, input, given.shape());
  return fitted(given, graph.values[input.value].type, input.name);
}

Tensor fitted(const Tensor& given, DataType type, const std::string& input) {
  if (const std::optional<std::string> value = first_unfit(given, type)) {
    fail(ErrorCode::invalid_argument, "the input \"", input, "\" is ", type, ", which cannot hold the ", *value,
         " in the ", given.type(), " tensor that it is given");
  }
  return given.cast(type);
}

std::vector<Tensor> conform_inputs(const Graph& graph, const std::vector<Tensor>& inputs) {
  const std::size_t needed = graph.inputs.size();
  require(inputs.size() == needed, "the network takes ", needed, needed == 1 ? " input" : " inputs", ", not ",
          inputs.size());
  std::vector<Tensor> conformed;
  for (std::size_t i = 0; i < needed; ++i) conformed.push_back(conform_input(graph, graph.inputs[i], inputs[i]));
  return conformed;
}

std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs, Keep keep,
                             const StandIn& stand_in) {
  Graph filled{graph.values, {}, {}, {}};
  const std::vector<Tensor> conformed = conform_inputs(graph, inputs);
  for (std::size_t i = 0; i < conformed.size(); ++i) filled.values[graph.inputs[i].value] = operand_of(conformed[i]);

  const auto taken = [&](const Node& branch) {
    bool holds = false;
    blaming(branch.label(), [&] { holds = is_true(filled.values[branch.inputs[0]]); });
    return holds ? 1 : 2;
  };
  std::vector<int> readers = graph.reader_counts();
  walk_needed(graph, taken, [&](int number) {
    const Node& node = graph.nodes[number];
    if (node.definition->signature().is_branch) {
      filled.values[node.outputs[0]] = filled.values[node.inputs[taken(node)]];
    } else {
      blaming(node.label(), [&] { compute(filled, node, stand_in); });
    }
    for (int id : node.inputs) {
      if (id != no_value && --readers[id] == 0 && keep == Keep::outputs) filled.values[id].value = {};
    }
  });

  std::vector<Tensor> values;
  for (const Operand& operand : filled.values) values.push_back(operand.value);
  return values;
}

std::vector<Tensor> evaluate_outputs(const Graph& graph, const std::vector<Tensor>& inputs) {
  const std::vector<Tensor> values = evaluate(graph, inputs, Keep::outputs);
  std::vector<Tensor> outputs;
  for (const Port& port : graph.outputs) outputs.push_back(values[port.value]);
  return outputs;
}

}  // namespace texelnet::graph
