#include "runtime/lower.hpp"

#include "core/data_type.hpp"
#include "graph/fold_affine.hpp"
#include "layers/lowering.hpp"

namespace texelnet::runtime {
namespace {

// fp16 holds integers only up to 2048.
bool needs_32_bits(DataType type) { return !is_floating(type) && size_of(type) > 1; }

void lower_node(Lowered& lowered, const graph::Node& node) {
  const auto* definition = dynamic_cast<const layers::GpuOperator*>(node.definition.get());
  require_support(definition != nullptr, "it has no shader");
  const auto input = [&](int position) {
    const int id = node.inputs[position];
    if (lowered.values[id] == nullptr) lowered.values[id] = lowered.terms.constant(lowered.graph.values[id].value);
    return lowered.values[id];
  };
  std::vector<graph::Operand> outputs;
  outputs.reserve(node.outputs.size());
  for (int id : node.outputs) outputs.push_back(lowered.graph.values[id]);

  const std::vector<glsl::Term*> terms =
      definition->lower({lowered.graph.call_of(node), outputs, node.affine, lowered.terms, input});
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].value) continue;  // It is empty.
    lowered.values[node.outputs[i]] = terms[i];
    if (needs_32_bits(outputs[i].type)) terms[i]->wide = true;
  }
}

}  // namespace

Lowered::Lowered(const graph::Graph& resolved) : graph(graph::fold_affine(resolved)), values(graph.values.size()) {
  for (const graph::Port& port : graph.inputs) {
    const graph::Operand& operand = graph.values[port.value];
    inputs.push_back(values[port.value] = terms.input(operand.shape));
    inputs.back()->wide = needs_32_bits(operand.type);
  }
  for (const graph::Node& node : graph.nodes) {
    ++terms.node;
    blaming(node.label(), [&] { lower_node(*this, node); });
  }
  terms.node = -1;
  for (const graph::Port& port : graph.outputs) {
    glsl::Term* term = graph.values[port.value].value ? nullptr : values[port.value];
    // Only what a pass has drawn can be read back.
    const bool is_given =
        term != nullptr && (term->kind == glsl::Term::Kind::input || term->kind == glsl::Term::Kind::constant);
    outputs.push_back(is_given ? terms.pointwise("$a", {term}, 0) : term);
  }
}

}  // namespace texelnet::runtime
