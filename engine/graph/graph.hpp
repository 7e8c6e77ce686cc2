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

  // Set if a rewrite made its output: a value of the network that has those elements, or some of them, in any order.
  int rearranges = no_value;

  // How messages name it.
  std::string label() const;

  // Whether the two would give the same results for the same inputs. A tensor among the attributes counts as unlike.
  bool is_like(const Node& other) const;
};

struct Port {
  std::string name;
  int value = no_value;
  DeclaredNormalization normalization = {};
  std::string alias = {};                   // It answers to this too, unless that is empty or another port's name.
  std::optional<TensorInfo> declared = {};  // What a model file says of an output.
  bool has_any_rank = false;  // An input whose file does not say how many axes it has. It is listed with one open size.

  // For an input that is a state, or that a loop carries: the position of the output that feeds it next time.
  int fed_by = -1;
  std::optional<Index> grows_along = {};  // Set if that output is this input with more appended along this axis.

  // These are for the ports between the parts of a network: see Division.
  bool is_inner = false;  // It keeps 32 bits. As an input, it is taken for sizes if it is a short list on the host.
  bool has_any_shape = false;  // Not even its rank or its type is known beforehand.
  bool decides = false;        // A size or a branch depends on this input's values, which are on the host.
  bool goes_on = false;        // Further layers on the GPU read this output.

  bool is_hidden = false;      // It belongs to an OwnState.
  bool counts_frames = false;  // So does this input, and a frame that fails does it no harm.

  bool is_fed() const { return fed_by >= 0; }
};

// The position of the port called `name`. Throws an error that lists them if there is none. `kind` is what they are.
std::size_t position_of(const std::string& name, std::span<const Port> ports, const char* kind);

// A state that the network keeps by itself, and that is among neither its inputs nor its outputs.
struct OwnState {
  std::string name;
  int value;
  int next;             // The value that it has in the next frame. With no_value, it counts the frames.
  Tensor initial = {};  // Missing for zeros.
};

// A network as data. Every node comes after those that it reads.
struct Graph {
  std::vector<Operand> values;
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::shared_ptr<SizeTrace> trace = {};  // Of its open sizes, once it is resolved.
  std::vector<OwnState> own_states = {};  // Until with_own_states() has made ports of them.

  int add_value(Operand operand);

  // Has the trace put its next conditions down to this layer.
  void start_on(const Node& node) const;

  Call call_of(const Node& node) const;
  std::vector<TensorInfo> describe(std::span<const Port> ports) const;

  // For each value, the number of the node that computes it, or -1.
  std::vector<int> makers() const;

  // For each value, how many node inputs and graph outputs read it.
  std::vector<int> reader_counts() const;

  // Removes the nodes that no output needs, and lets go of the constants that only they read.
  void drop_unused_nodes();
};

// The library's way into the public handles.
struct Access {
  static const Graph& graph(const Network& network);
  static Graph& edit(Network& network) { return network.edit(); }
  static Value value(Network& network, int id) { return {network.graph_, id}; }
  static int id(const Value& value) { return value.id_; }
  static const LayerData& data(const Layer& layer);
  static LayerData& edit(Layer& layer) { return layer.edit(); }
};

}  // namespace texelnet::graph
