#pragma once

#include <functional>
#include <vector>

#include "graph/graph.hpp"

namespace texelnet::graph {

// Gives the node's outputs their shapes and types. Those that are empty get their values too.
void infer_outputs(Graph& graph, const Node& node);

// Then computes the others by its reference.
void fill_outputs(Graph& graph, const Node& node);

// Throws unless a tensor of this shape suits the input, whose own sizes may be any_size.
void require_fitting_shape(const Graph& graph, const Port& input, const Shape& shape);

// Checks one input of a frame, and converts it to the input's type.
Tensor conform_input(const Graph& graph, const Port& input, const Tensor& given);
std::vector<Tensor> conform_inputs(const Graph& graph, const std::vector<Tensor>& inputs);

// A tensor as the type of the input of this name. Throws if the cast would wrap, cut off or overflow a value.
Tensor fitted(const Tensor& given, DataType type, const std::string& input);

enum class Keep { outputs, everything };

// Computes a node that has no reference. The graph has the values of its inputs, and the shapes of its outputs.
using StandIn = std::function<std::vector<Tensor>(const Graph& graph, const Node& node)>;

// Runs a graph with the CPU references, at whatever sizes its inputs have. It gives a tensor for each value, empty if
// it was not needed or not kept.
std::vector<Tensor> evaluate(const Graph& graph, const std::vector<Tensor>& inputs, Keep keep = Keep::everything,
                             const StandIn& stand_in = {});

// The same, for its outputs alone.
std::vector<Tensor> evaluate_outputs(const Graph& graph, const std::vector<Tensor>& inputs);

}  // namespace texelnet::graph
