#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "formats/importing/builder.hpp"

namespace texelnet::onnx {

using namespace importing;

// The graph that a Loop or a Scan repeats.
struct Body {
  std::size_t input_count = 0;
  std::vector<std::optional<TensorInfo>> outputs = {};     // As far as the file declares them.
  std::function<Symbols(const Symbols& inputs)> add = {};  // Adds its layers, and gives its outputs.
};

// A node of the model with its inputs looked up. Rules edit it freely.
struct Node {
  std::string op;
  Index opset = 0;
  graph::Attributes attributes = {};
  Symbols inputs = {};
  int output_count = 1;
  int wanted_count = 1;  // Outputs after these are never read.
  Body body = {};

  // Input `i`, or an empty symbol if it is left out.
  const Symbol& input(std::size_t i) const;
  void set_input(std::size_t i, Symbol symbol);

  // The built-in layer `name` with this node's attributes and number of outputs.
  Layer as(const std::string& name) const;
};

// Turns a node into layers and returns at least its wanted outputs. Throws to refuse it.
using Rule = Symbols (*)(Builder&, Node&);

// Keyed by name in ONNX's own domain, and by "domain.name" in others.
using Rules = std::map<std::string, Rule>;

// The layer of the same name.
Symbols import_plain(Builder& builder, Node& node);

void add_upgrades(Rules& rules);      // Older forms of the layers.
void add_compositions(Rules& rules);  // Operators that are a few other layers.
void add_loops(Rules& rules);
void add_fused(Rules& rules);
void add_attention(Rules& rules);
void add_grouped_attention(Rules& rules);
void add_random(Rules& rules);
void add_block_quantisation(Rules& rules);
void add_quantised(Rules& rules);
void add_dynamic_quantisation(Rules& rules);

// QuantizeLinear's or DequantizeLinear's scales or zero points, each repeated for its block of `x`.
Symbol over_blocks(Builder& builder, const Symbol& parameter, const Symbol& x, Index axis, Index block_size);

// From {batch, heads, tokens, size} to {batch, tokens, heads * size}.
Symbol with_joined_heads(Builder& builder, const Symbol& heads);

// A rule for every operator that can be imported.
const Rules& all_rules();

// Runs `rule`. If the node only moves or picks elements of quantised tensors, it moves their real forms too.
Symbols import_keeping_real_form(Rule rule, Builder& builder, Node& node);

}  // namespace texelnet::onnx
