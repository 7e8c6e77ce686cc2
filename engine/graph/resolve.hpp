#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace texelnet::graph {

// A copy of `graph` with every shape known, constants folded, and nodes that no output needs dropped.
// `shapes` gives the inputs' open sizes. Throws one error that lists every layer that cannot run.
Graph resolve(const Graph& graph, const std::map<std::string, Shape>& shapes);

// One line for each layer that cannot run, as far as can be told from the sizes that the graph already has.
std::vector<std::string> find_problems(const Graph& graph);

// Runs one node's reference. Its inputs have their values, and its outputs their shapes and types.
std::vector<Tensor> run_reference(const Graph& graph, const Node& node);

// Checks and converts the inputs of one frame.
std::vector<Tensor> conform_inputs(const Graph& graph, const std::vector<Tensor>& inputs);
Tensor conform_input(const Graph& graph, std::size_t index, const Tensor& input);
void require_input_count(const Graph& graph, std::size_t count);

// Every value of a resolved graph for these inputs, from the CPU references.
std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs);

}  // namespace texelnet::graph
