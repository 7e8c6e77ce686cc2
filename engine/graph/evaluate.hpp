#pragma once

#include <functional>
#include <vector>

#include "graph/graph.hpp"

namespace texelnet::graph {

// Runs one node's reference. Its inputs have their values, and its outputs their shapes and types.
std::vector<Tensor> run_reference(const Graph& graph, const Node& node);

// Gives the node's outputs their shapes and types. Those that are empty get their values too.
void infer_outputs(Graph& graph, const Node& node);

// Then computes the others by its reference.
void fill_outputs(Graph& graph, const Node& node);

// Checks and converts the inputs of one frame. The initial states follow them in the result.
std::vector<Tensor> conform_inputs(const Graph& graph, const std::vector<Tensor>& inputs);
Tensor conform_input(const Graph& graph, std::size_t index, const Tensor& input);
void require_input_count(const Graph& graph, std::size_t count);

// A tensor as the type of the input of this name. Throws if the cast would wrap, cut off or overflow a value.
Tensor fitted(const Tensor& given, DataType type, const std::string& input);

enum class Keep { outputs, everything };

// Computes a node that has no reference. The graph has the values of its inputs.
using StandIn = std::function<std::vector<Tensor>(const Graph& graph, const Node& node)>;

// Runs a resolved graph with the CPU references. It gives a tensor for each value, empty if it was not kept.
std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs, Keep keep = Keep::everything,
                             const StandIn& stand_in = {});

}  // namespace texelnet::graph
