#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/normalization.hpp"
#include "graph/operator.hpp"
#include "texelnet/network.hpp"

namespace texelnet::graph {

inline constexpr int no_value = -1;

// What a Layer object holds.
struct LayerData {
  std::string op;
  std::shared_ptr<const Operator> definition;
  std::string name = {};
  Attributes attributes = {};
  std::map<int, Tensor> operands = {};
  int output_count = 1;
};

// A layer in its place. Inputs and outputs are indices into Graph::values.
struct Node {
  std::string op;
  std::string name;
  std::shared_ptr<const Operator> definition;
  Attributes attributes;
  std::vector<int> inputs;
  std::vector<int> outputs;

  // What a precision choice calls its results, and those of the layers that it stands for. Its own comes last.
  std::vector<std::string> tensor_names = {name};

  // Set by fold_affine(): what the outputs undergo besides, and the layers that this stands for.
  std::optional<ChannelAffine> affine = {};
  std::vector<std::string> folded = {};

  // Set by hoist_transposes(): the value that has the same elements as its output, in another order.
  int rearranges = no_value;

  // Set by resolve() for the graph's tail: a layer such as NonZero, and all that depends on its result. These run on
  // the host after the readback. The shapes of their outputs are those of a frame in which every candidate is selected.
  bool on_host = false;

  // How messages name it.
  std::string label() const;
};

struct Port {
  std::string name;
  int value = no_value;
  bool is_unrounded = false;  // This output keeps 32 bits, since the host decides something from it.
  DeclaredNormalization normalization = {};
  std::string alias = {};  // It answers to this too, unless that is empty or another port's name.
};

// What feeds an input that is a state.
struct Feedback {
  std::size_t output;  // Of the frame before, by its position.
  Tensor initial;
};

// The position of the port called `name`. Throws an error that lists them if there is none. `kind` is what they are.
std::size_t position_of(const std::string& name, std::span<const Port> ports, const char* kind);

// A network as data. Every node comes after those that it reads.
struct Graph {
  std::vector<Operand> values;
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Feedback> feedbacks = {};  // One for each of the last inputs.

  // Those that each frame is given.
  std::span<const Port> given_inputs() const { return {inputs.data(), inputs.size() - feedbacks.size()}; }

  Call call_of(const Node& node) const;
  std::vector<TensorInfo> describe(std::span<const Port> ports) const;

  // For each value, how many node inputs and graph outputs read it.
  std::vector<int> reader_counts() const;

  // Removes the nodes that no output needs, and lets go of the constants that only they read.
  void drop_unused_nodes();
};

// The library's way into the public handles.
struct Access {
  static const Graph& graph(const Network& network);
  static Graph& edit(Network& network) { return network.edit(); }
  static const LayerData& data(const Layer& layer);
  static LayerData& edit(Layer& layer) { return layer.edit(); }
};

}  // namespace texelnet::graph
