#pragma once

#include <span>
#include <vector>

#include "core/settings.hpp"
#include "graph/graph.hpp"
#include "player/datum.hpp"

// A network's inputs, as the options and the frames describe them.
namespace texelnet::execution {

// The network with its states connected. Those inputs move to the end.
graph::Graph with_states(graph::Graph network, const Settings& settings);

// Those that are no state.
std::span<const graph::Port> given_inputs(const graph::Graph& graph);

// Those that are not hidden.
std::span<const graph::Port> shown_outputs(const graph::Graph& graph);

// Checks the shapes and the precision choice against the network, and puts each input's name in place of its alias.
void fit_settings(const graph::Graph& network, Settings& settings);

// The shape of an input in the first frame. It has any_size where neither the network nor the settings say.
Shape starting_shape(const graph::Graph& graph, const graph::Port& input, const Settings& settings);

// Sets the tensor that a picture is to become. Throws if the input is no picture.
void size_picture(player::Picture& picture, const graph::Graph& graph, const graph::Port& input,
                  const Settings& settings);

}  // namespace texelnet::execution
