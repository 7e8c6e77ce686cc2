#include "formats/onnx/tied_embeddings.hpp"

#include <algorithm>

#include "core/data_type.hpp"
#include "layers/matrix_operators.hpp"

namespace texelnet::onnx {

std::set<const NodeProto*> transposes_of_embeddings(const GraphProto& graph, const NodeOrder& order) {
  const auto is_cache = [](std::string_view name) { return name.starts_with("present"); };
  if (std::none_of(graph.output_names.begin(), graph.output_names.end(), is_cache)) return {};
  const auto is = [](const NodeProto* node, std::string_view op) { return node->op == op && node->domain.empty(); };
  std::unordered_set<std::string_view> gathered;
  std::unordered_set<std::string_view> read_otherwise(graph.output_names.begin(), graph.output_names.end());
  for (const NodeProto* node : order.nodes) {
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      if (is(node, "Gather") && i == 0) gathered.insert(node->inputs[i]);
      if (!is(node, "MatMul") || i != 1) read_otherwise.insert(node->inputs[i]);
    }
  }
  std::set<const NodeProto*> transposes;
  for (const NodeProto* node : order.nodes) {
    if (!is(node, "Transpose") || node->inputs.size() != 1 || node->outputs.size() != 1) continue;
    if (gathered.count(node->inputs[0]) != 0 && read_otherwise.count(node->outputs[0]) == 0) transposes.insert(node);
  }
  return transposes;
}

Symbol unmade_transpose(const Node& transpose) {
  const Tensor& table = transpose.input(0).constant;
  const bool is_matrix = table.size() > 0 && table.shape().size() == 2 && is_floating(table.type());
  const Integers order = transpose.attributes.integers("perm");
  if (!is_matrix || (!order.empty() && order != Integers{1, 0})) return {};
  return {.constant = table, .is_transposed = true};
}

Symbols import_matmul(Builder& builder, Node& node) {
  if (!node.input(1).is_transposed) return import_plain(builder, node);
  const Tensor& table = node.input(1).constant;
  const layers::WeightMatrix matrix{table.shape()[1], table.shape()[0], 0, table, 1, table.shape()[1]};
  const PrivateLayer product("TiedMatMul", std::make_shared<layers::ProductWithMatrices>(std::vector{matrix}));
  return {builder.apply(product, {node.input(0)})};
}

}  // namespace texelnet::onnx
