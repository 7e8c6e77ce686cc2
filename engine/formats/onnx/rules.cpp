#include "formats/onnx/rules.hpp"

#include "formats/onnx/tied_embeddings.hpp"

namespace texelnet::onnx {

const Symbol& Node::input(std::size_t i) const {
  static const Symbol left_out;
  return i < inputs.size() ? inputs[i] : left_out;
}

void Node::set_input(std::size_t i, Symbol symbol) {
  if (inputs.size() <= i) inputs.resize(i + 1);
  inputs[i] = std::move(symbol);
}

Layer Node::as(const std::string& name) const {
  Layer layer(name);
  for (const auto& [key, value] : attributes.values) layer.set(key, value);
  return layer.outputs(output_count);
}

Symbols import_plain(Builder& builder, Node& node) { return builder.apply_all(node.as(node.op), node.inputs); }

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all;
    for (const std::string& name : Layer::built_in()) all[name] = import_plain;
    all["MatMul"] = import_matmul;
    add_upgrades(all);
    add_compositions(all);
    add_loops(all);
    add_fused(all);
    add_attention(all);
    add_grouped_attention(all);
    add_random(all);
    add_block_quantisation(all);
    add_quantised(all);
    add_dynamic_quantisation(all);
    return all;
  }();
  return rules;
}

}  // namespace texelnet::onnx
