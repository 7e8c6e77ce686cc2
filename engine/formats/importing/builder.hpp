#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "layers/composite.hpp"
#include "texelnet/network.hpp"

namespace texelnet::importing {

struct RealForm;

// One of the model's values: a constant, a value of the network, or neither if it is left out.
struct Symbol {
  Tensor constant = {};
  Value value = {};
  std::shared_ptr<const RealForm> real = {};  // For a quantised tensor.

  bool has_four_bits = false;  // The model gives its bytes as 4-bit integers.
  bool is_transposed = false;  // It stands for the transpose of its constant. Only a MatMul is given such a one.

  explicit operator bool() const { return constant || value; }
};

using Symbols = std::vector<Symbol>;

// Refers to a symbol or a constant for the time of one call, so that the many lists of inputs take little code.
// NOLINTBEGIN(google-explicit-constructor)
struct Input {
  Input() = default;
  Input(const Symbol& given) : symbol(&given) {}
  Input(const Tensor& given) : constant(&given) {}

  const Symbol* symbol = nullptr;
  const Tensor* constant = nullptr;
};
// NOLINTEND(google-explicit-constructor)
using Inputs = std::initializer_list<Input>;

// The real numbers that a quantised tensor stands for. Readers that would only dequantise the integers take these
// instead, and then the integers are never computed.
struct RealForm {
  Symbol numbers;
  Tensor scale;
  Tensor zero_point;
};

// A layer that only an importer makes.
struct PrivateLayer : Layer {
  PrivateLayer(const std::string& op, std::shared_ptr<const graph::Operator> definition)
      : Layer(graph::LayerData{op, std::move(definition)}) {}
};

// A private layer that is made of others, for what needs shapes that an importer does not know yet. Its inputs at the
// positions `constants` must be known on the host.
Layer composite(const std::string& op, layers::Composite::Compose compose, const graph::Attributes& attributes = {},
                int outputs = 1, graph::Positions constants = {});

Symbol scalar(float value);
Symbol list_of(Integers values);
Symbol list_of(std::initializer_list<Index> values);

// A model may list an output twice, which Network::output() would refuse.
void add_output(Network& network, const std::string& name, const Symbol& symbol);

// Adds the layers that stand for one node, under its name. Those that read only constants are folded at once.
class Builder {
 public:
  Builder(Network& network, std::string name) : network_(network), name_(std::move(name)) {}

  Symbols apply_all(Layer layer, const Symbols& inputs);
  Symbols apply_all(const Layer& layer, Inputs inputs);
  Symbol apply(const Layer& layer, const Symbols& inputs);
  Symbol apply(const Layer& layer, Inputs inputs);
  Symbol apply(const char* op, Inputs inputs);

  Symbol cast(const Symbol& x, DataType type);

  // The size of one of its axes, as a scalar.
  Symbol size_of(const Symbol& x, Index axis);

  // `operand` with ones after its shape, so that it broadcasts onto `x` from `axis` on. One element stays a scalar.
  Symbol line_up(const Symbol& operand, const Symbol& x, Index axis);

  // One of two values. Only the layers of the one that is chosen ever run.
  Symbol choose(const Symbol& condition, const Symbol& if_true, const Symbol& if_false);

  // Stands in for a node that cannot run, so that the rest of the graph is still checked. graph::find_problems()
  // reports it with `reason`.
  Symbols refuse(const std::string& op, const std::string& reason, const Symbols& inputs, int output_count);

  Network& network() const { return network_; }

 private:
  Network& network_;
  std::string name_;
};

}  // namespace texelnet::importing
