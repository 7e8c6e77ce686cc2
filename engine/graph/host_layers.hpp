#pragma once

#include <optional>
#include <vector>

#include "graph/division.hpp"
#include "graph/resolve.hpp"

// Which layers of a resolution run on the host. Each function gives a flag for each node.
namespace texelnet::graph {

// Those that compute demands from nothing but sizes and small tensors that the host has. Nothing if there is no such
// demand.
std::optional<std::vector<bool>> layers_before_the_device(const Resolution& resolution,
                                                          const std::vector<Whereabouts>& inputs);

// The selections that wait, and the last steps towards each demand, from where only a few numbers need reading back.
std::vector<bool> layers_after_a_readback(const Resolution& resolution);

// Those nodes as a graph of their own, which gives the values that are `wanted`.
HostStep host_step(const Graph& graph, const std::vector<bool>& is_on_host, const std::vector<int>& wanted);

// The upper bounds of a step's results. Its own values get theirs too. Nothing if it is too heavy to be a tail.
std::optional<std::vector<Operand>> bounds_as_tail(HostStep& step, const Graph& whole);

}  // namespace texelnet::graph
