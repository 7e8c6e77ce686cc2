#pragma once

#include <memory>
#include <string>
#include <vector>

#include "texelnet/export.hpp"
#include "texelnet/layer.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet {

namespace graph {
struct Graph;
}  // namespace graph

class Network;

/// A tensor that a network will compute: an input, a constant, or a layer's result.
class TEXELNET_API Value {
 public:
  /// No value, as for an optional input that is left out.
  Value() = default;

  /// False for a default-constructed value.
  explicit operator bool() const noexcept { return graph_ != nullptr; }

  /// Adds `layer` to the network, reading this value and then `others`, and returns its first output.
  Value then(const Layer& layer, const std::vector<Value>& others = {}) const;

  /// Like then(), but returns every output.
  std::vector<Value> then_all(const Layer& layer, const std::vector<Value>& others = {}) const;

  /// Adds a copy of all the layers of `network`, whose inputs are this value and then `others`, and returns its first
  /// output. Values of another element type are converted. The weights are shared, and not copied.
  Value then(const Network& network, const std::vector<Value>& others = {}) const;

  /// Like then(), but returns every output, in the order of Network::output_names().
  std::vector<Value> then_all(const Network& network, const std::vector<Value>& others = {}) const;

 private:
  friend class Network;
  friend struct graph::Access;
  Value(std::shared_ptr<graph::Graph> graph, int id) : graph_(std::move(graph)), id_(id) {}
  std::shared_ptr<graph::Graph> graph_;
  int id_ = -1;
};

TEXELNET_API Value operator+(const Value& a, const Value& b);  ///< Add, with broadcasting.
TEXELNET_API Value operator-(const Value& a, const Value& b);  ///< Sub, with broadcasting.
TEXELNET_API Value operator*(const Value& a, const Value& b);  ///< Mul, with broadcasting.
TEXELNET_API Value operator/(const Value& a, const Value& b);  ///< Div, with broadcasting.

/// A description of a computation. It needs no GPU, and building an Engine from it never changes it.
/// Any number of threads may build engines from one network while none adds to it.
class TEXELNET_API Network {
 public:
  /// An empty network.
  Network();
  ~Network();
  Network(Network&& other) noexcept;             ///< Takes over `other`, which is left empty.
  Network& operator=(Network&& other) noexcept;  ///< Takes over `other`, which is left empty.
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// A network with the same layers, which shares the weights. What is added to one is not added to the other.
  Network copy() const;

  /// A language model that keeps its cache on the GPU, and computes only the last position's logits. Each output called
  /// "present..." feeds the input called "past...", and both are gone from the lists. With `top_tokens`, the outputs
  /// "top_tokens" and "top_logits" have that many of the likeliest, in place of "logits". See docs/language.md.
  Network decoder(int top_tokens = 0) const;

  /// Adds an input. A size may be any_size, and is then given by Options::shape().
  Value input(const std::string& name, Shape shape, DataType type = DataType::float32);

  /// Adds a constant.
  Value constant(Tensor tensor);

  /// Makes `value` the next output.
  void output(const std::string& name, const Value& value);

  /// The inputs, in the order that Engine::run() takes them.
  std::vector<TensorInfo> inputs() const;

  /// The names of the outputs, in their order. Their shapes are known once an Engine is built.
  std::vector<std::string> output_names() const;

  /// For each input, the second name that a .tflite signature gives it, or an empty one. It answers to both.
  std::vector<std::string> input_aliases() const;

  /// The same for each output.
  std::vector<std::string> output_aliases() const;

 private:
  friend struct graph::Access;
  graph::Graph& edit();
  std::shared_ptr<graph::Graph> graph_;
};

}  // namespace texelnet
