#include "execution/ports.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/printable.hpp"
#include "core/text.hpp"
#include "graph/control.hpp"
#include "graph/evaluate.hpp"
#include "graph/feedback.hpp"
#include "player/geometry.hpp"

namespace texelnet::execution {
namespace {

using graph::Graph;
using graph::Port;

// An open size counts as this while a picture's axes are told apart. The channels are the shorter end.
constexpr Index long_axis = 1 << 9;

std::map<std::string, Shape> checked_shapes(const Graph& network, const std::map<std::string, Shape>& shapes) {
  std::map<std::string, Shape> by_name;
  for (auto [name, shape] : shapes) {
    const Port& input = network.inputs[position_of(name, network.inputs, "input")];
    const Shape declared =
        input.has_any_rank ? Shape(shape.size(), any_size) : network.values[input.value].sizes.usual();
    Shape example = shape;
    for (std::size_t axis = 0; axis < shape.size() && shape.size() == declared.size(); ++axis) {
      if (shape[axis] == any_size) shape[axis] = declared[axis];
      example[axis] = shape[axis] == any_size ? 1 : shape[axis];
    }
    require_fitting_shape(network, input, example);
    element_count(example);  // It throws past the limits.
    by_name[input.name] = shape;
  }
  return by_name;
}

// Against the network as it was given, since resolving drops layers.
void require_chosen_names(const Graph& network, PrecisionChoice& choice) {
  if (choice.empty()) return;
  std::set<std::string> names;
  for (const Port& port : network.inputs) names.insert(printable(port.name));
  std::vector<const Graph*> graphs{&network};
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    for (const graph::Node& node : graphs[i]->nodes) {
      for (const std::string& name : node.tensor_names) names.insert(printable(name));
      if (const graph::Loop* loop = node.definition->as_loop()) graphs.push_back(&loop->body());
    }
  }
  choice.migrate_numbered_values(names);
  for (const std::set<std::string>* chosen : {&choice.tensors, &choice.weights}) {
    for (const std::string& name : *chosen) {
      require(names.count(name) != 0, "the precision choice names \"", name,
              "\", but this network computes no such tensor. It may have been made for another");
    }
  }
}

// The network's size, or else the one that the settings start with, or else any_size.
Index size_along(std::size_t axis, const Graph& graph, const Port& input, const Settings& settings) {
  const auto given = settings.shapes.find(input.name);
  return given != settings.shapes.end() ? given->second[axis] : graph.values[input.value].sizes[axis].usual();
}

}  // namespace

Graph with_states(Graph network, const Settings& settings) {
  for (const auto& [name, state] : settings.states) {
    const auto port = network.inputs.begin() + static_cast<Index>(position_of(name, network.inputs, "input"));
    feed(network, static_cast<int>(position_of(state.output, network.outputs, "output")), *port);
    std::rotate(port, port + 1, network.inputs.end());
  }
  return network;
}

std::span<const Port> given_inputs(const Graph& graph) {
  const auto first_fed = std::find_if(graph.inputs.begin(), graph.inputs.end(), std::mem_fn(&Port::is_fed));
  return std::span(graph.inputs).first(first_fed - graph.inputs.begin());
}

std::span<const Port> shown_outputs(const Graph& graph) {
  const auto first_hidden = std::find_if(graph.outputs.begin(), graph.outputs.end(), std::mem_fn(&Port::is_hidden));
  return std::span(graph.outputs).first(first_hidden - graph.outputs.begin());
}

void fit_settings(const Graph& network, Settings& settings) {
  settings.shapes = checked_shapes(network, settings.shapes);
  settings.reserved = checked_shapes(network, settings.reserved);
  std::map<std::string, Settings::State> states;
  for (const auto& [name, state] : settings.states)
    states[network.inputs[position_of(name, network.inputs, "input")].name] = state;
  settings.states = std::move(states);
  require_chosen_names(network, settings.precision_choice);
}

Shape starting_shape(const Graph& graph, const Port& input, const Settings& settings) {
  if (input.has_any_rank) {
    const auto given = settings.shapes.find(input.name);
    return given != settings.shapes.end() ? given->second : Shape{any_size};
  }
  const auto reserved = settings.reserved.find(input.name);
  Shape shape(graph.values[input.value].sizes.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = size_along(axis, graph, input, settings);
    if (shape[axis] == any_size && reserved != settings.reserved.end()) shape[axis] = reserved->second[axis];
  }
  return shape;
}

void size_picture(player::Picture& picture, const Graph& graph, const Port& input, const Settings& settings) {
  require(!input.has_any_rank, "the model does not say how many axes the input \"", input.name,
          "\" has, so give it a tensor");
  const auto is_open = [&](int axis) { return axis >= 0 && size_along(axis, graph, input, settings) == any_size; };
  Shape& shape = picture.shape;
  shape.resize(graph.values[input.value].sizes.size());
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    shape[axis] = !is_open(axis)                   ? size_along(axis, graph, input, settings)
                  : axis == 0 && shape.size() == 4 ? 1
                                                   : long_axis;
  }

  const std::optional<ir::PictureAxes> axes = ir::PictureAxes::of(shape);
  if (axes && is_open(axes->channel_axis)) shape[axes->channel_axis] = 3;
  const int channels = axes ? axes->in(shape).channels : 0;
  if (!axes || channels == 2 || channels > 4) {
    fail(ErrorCode::invalid_argument, "the input \"", input.name, "\" has shape ",
         starting_shape(graph, input, settings), ", which is not one picture of 1, 3 or 4 channels");
  }

  const player::SourceData& source = picture.source;
  const auto [own_width, own_height] = turned_size(source);
  const auto whole = [](double size) {
    return static_cast<Index>(std::clamp<double>(std::round(size), 1, max_elements));
  };
  if (is_open(axes->x_axis)) shape[axes->x_axis] = whole(own_width);
  if (is_open(axes->y_axis)) shape[axes->y_axis] = whole(own_height);
  if (source.input_width != 0) {
    shape[axes->x_axis] = source.input_width;
    shape[axes->y_axis] = source.input_height;
    require_fitting_shape(graph, input, shape);
  }
  element_count(shape);  // It throws past the limits.
  picture.type = graph.values[input.value].type;
  picture.axes = axes->in(shape);
}

}  // namespace texelnet::execution
