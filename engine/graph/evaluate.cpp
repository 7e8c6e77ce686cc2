#include "graph/evaluate.hpp"

#include <algorithm>
#include <map>

#include "core/fitting.hpp"

#include "core/text.hpp"

namespace texelnet::graph {
namespace {

// Why values of the tail could not be computed. That is no fault in a branch that this frame does not take.
using Failures = std::map<int, Error>;

void run_in_tail(Graph& graph, const Node& node, Failures& failures) {
  std::vector<int> needed = node.inputs;
  const bool is_branch = node.definition->signature().is_branch;
  try {
    if (is_branch && failures.count(needed[0]) == 0) {
      const Integers condition = graph.call_of(node).integers(0);
      require(condition.size() == 1, node.label(), ": its condition must have one element");
      needed = {needed[condition[0] != 0 ? 1 : 2]};
    }
    for (int id : needed) {
      if (const auto failure = failures.find(id); failure != failures.end()) throw failure->second;
    }
    if (is_branch) {
      graph.values[node.outputs[0]] = graph.values[needed[0]];
      return;
    }
    blaming(node.label(), [&] {
      infer_outputs(graph, node);
      fill_outputs(graph, node);
    });
  } catch (const Error& error) {
    for (int id : node.outputs) failures.emplace(id, error);
  }
}

void run_at_known_sizes(Graph& graph, const Node& node, const StandIn& stand_in) {
  const bool has_reference = node.definition->has_reference();
  require_support(has_reference || stand_in, node.label(), " has no CPU reference");
  blaming(node.label(), [&] {
    const std::vector<Tensor> results = has_reference ? run_reference(graph, node) : stand_in(graph, node);
    for (std::size_t i = 0; i < results.size(); ++i) graph.values[node.outputs[i]].value = results[i];
  });
}

}  // namespace

std::vector<Tensor> run_reference(const Graph& graph, const Node& node) {
  std::vector<Operand> outputs;
  outputs.reserve(node.outputs.size());
  for (int id : node.outputs) outputs.push_back(graph.values[id]);
  std::vector<Tensor> results = node.definition->reference(graph.call_of(node), outputs);
  results.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) results[i] = results[i].cast(outputs[i].type);
  return results;
}

void infer_outputs(Graph& graph, const Node& node) {
  const std::vector<Operand> outputs = node.definition->infer(graph.call_of(node));
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    Operand& output = graph.values[node.outputs[i]] = outputs.at(i);
    if (element_count(output.shape) == 0) output.value = empty_tensor(output);
  }
}

void fill_outputs(Graph& graph, const Node& node) {
  const auto is_empty = [&](int id) { return element_count(graph.values[id].shape) == 0; };
  if (std::all_of(node.outputs.begin(), node.outputs.end(), is_empty)) return;
  const std::vector<Tensor> results = run_reference(graph, node);
  for (std::size_t i = 0; i < results.size(); ++i) graph.values[node.outputs[i]] = operand_of(results[i]);
}

void require_input_count(const Graph& graph, std::size_t count) {
  const std::size_t needed = graph.given_inputs().size();
  require(count == needed, "the network takes ", needed, needed == 1 ? " input" : " inputs",
          graph.feedbacks.empty() ? "" : " besides its state", ", not ", count);
}

Tensor conform_input(const Graph& graph, std::size_t index, const Tensor& input) {
  const Port& port = graph.inputs[index];
  const Operand& expected = graph.values[port.value];
  require(static_cast<bool>(input), "the input \"", port.name, "\" is missing");
  require(input.shape() == expected.shape, "the input \"", port.name, "\" must have shape ", expected.shape, ", not ",
          input.shape());
  return fitted(input, expected.type, port.name);
}

Tensor fitted(const Tensor& given, DataType type, const std::string& input) {
  if (const std::optional<std::string> value = first_unfit(given, type)) {
    fail(ErrorCode::invalid_argument, "the input \"", input, "\" is ", type, ", which cannot hold the ", *value,
         " in the ", given.type(), " tensor that it is given");
  }
  return given.cast(type);
}

std::vector<Tensor> conform_inputs(const Graph& graph, const std::vector<Tensor>& inputs) {
  require_input_count(graph, inputs.size());
  std::vector<Tensor> conformed;
  for (std::size_t i = 0; i < inputs.size(); ++i) conformed.push_back(conform_input(graph, i, inputs[i]));
  for (const Feedback& feedback : graph.feedbacks) conformed.push_back(feedback.initial);
  return conformed;
}

std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs, Keep keep,
                             const StandIn& stand_in) {
  Graph filled{graph.values, {}, {}, {}};
  const std::vector<Tensor> conformed = conform_inputs(graph, inputs);
  for (std::size_t i = 0; i < conformed.size(); ++i) filled.values[graph.inputs[i].value].value = conformed[i];

  std::vector<int> readers = graph.reader_counts();
  Failures failures;
  for (const Node& node : graph.nodes) {
    if (node.on_host) {
      run_in_tail(filled, node, failures);
    } else {
      run_at_known_sizes(filled, node, stand_in);
    }
    for (int id : node.inputs) {
      if (id != no_value && --readers[id] == 0 && keep == Keep::outputs) filled.values[id].value = {};
    }
  }
  for (const Port& port : graph.outputs) {
    if (const auto failure = failures.find(port.value); failure != failures.end()) throw failure->second;
  }

  std::vector<Tensor> values;
  for (const Operand& operand : filled.values) values.push_back(operand.value);
  return values;
}

}  // namespace texelnet::graph
