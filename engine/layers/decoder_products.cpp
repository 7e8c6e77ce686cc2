#include "layers/decoder_products.hpp"

#include <algorithm>
#include <map>

#include "core/data_type.hpp"
#include "graph/pattern.hpp"
#include "layers/matrix_operators.hpp"

namespace texelnet::layers {
namespace {

using graph::Node;
using graph::Pattern;

// A rotary embedding's tables are read by computed positions. They are no embeddings, and their readers want rows.
constexpr Index longest_row_of_angles = 128;

bool is_real_matrix(const Pattern& x) {
  return x.operand().value.size() > 0 && x.sizes().size() == 2 && is_floating(x.operand().type);
}

// The matrix that this value is a product with, if any.
std::optional<WeightMatrix> matrix_of(const Pattern& result) {
  const Node& node = *result.node();
  if (!node.definition->has_shader()) return std::nullopt;
  if (const WeightMatrix* own = static_cast<const GpuOperator&>(*node.definition).as_product()) {
    return own->gives_integers() ? std::nullopt : std::optional(*own);
  }
  if (!result.as("MatMul") || !is_real_matrix(result[1]) || node.affine) return std::nullopt;
  const Tensor& weights = result[1].operand().value;
  return WeightMatrix{weights.shape()[0], weights.shape()[1], 0, weights, weights.shape()[1], 1};
}

void look_up_in_tables(Node& node, const Pattern& result) {
  if (!result.as("Gather") || !is_real_matrix(result[0]) || node.attributes.integer("axis", 0) != 0) return;
  const Tensor& table = result[0].operand().value;
  if (result[1].node() != nullptr && table.shape()[1] <= longest_row_of_angles) return;
  node.definition = lookup_in({table.shape()[1], table.shape()[0], 0, table, 1, table.shape()[1]}, false);
  node.inputs = {node.inputs[1]};
}

void take_in_norm(Node& product, const Pattern& input) {
  const Pattern norm = input.as("RMSNormalization");
  if (!norm.runs_along_rows(-1) || !is_one_row(norm.sizes())) return;
  const Index inputs = norm.sizes().back().fixed();
  if (inputs % 8 != 0 || std::ssize(norm[1].operand().value) != inputs) return;
  product.inputs = {norm[0].id, graph::no_value, norm[1].id};
  product.attributes = norm.node()->attributes;
  product.folded.push_back(norm.node()->name);
}

// Products of one input. The first node comes to stand for all.
struct Family {
  Node* node;
  std::vector<WeightMatrix> matrices;
};

}  // namespace

graph::Graph with_decoder_products(graph::Graph graph) {
  const std::vector<int> makers = graph.makers();
  const auto result_of = [&](const Node& node) { return Pattern(graph, makers, node.outputs[0]); };
  const auto has_cache = [&](const Node& node) { return bool(result_of(node).as("Attention")[1].as("Concat")); };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), has_cache)) return graph;

  std::vector<Node> nodes;
  nodes.reserve(graph.nodes.size());  // The families point into it.
  std::multimap<int, Family> families;
  for (const Node& node : graph.nodes) {
    const Pattern result = result_of(node);
    const std::optional<WeightMatrix> matrix = result.node() == &node ? matrix_of(result) : std::nullopt;
    const auto [first, last] = families.equal_range(node.inputs[0]);
    const auto family = std::find_if(
        first, last, [&](const auto& entry) { return matrix && have_one_form(entry.second.matrices[0], *matrix); });
    if (family != last) {
      auto& [leader, matrices] = family->second;
      matrices.push_back(*matrix);
      leader->outputs.push_back(node.outputs[0]);
      leader->folded.push_back(node.name);
      leader->tensor_names.insert(leader->tensor_names.begin(), node.tensor_names.begin(), node.tensor_names.end());
      continue;
    }
    Node& kept = nodes.emplace_back(node);
    if (result.node() == &node) look_up_in_tables(kept, result);
    if (matrix) families.emplace(node.inputs[0], Family{&kept, {*matrix}});
  }

  for (const auto& [input, family] : families) {
    family.node->definition = std::make_shared<ProductWithMatrices>(family.matrices);
    family.node->inputs = {input};
    take_in_norm(*family.node, Pattern(graph, makers, input));
  }
  graph.nodes = std::move(nodes);
  graph.drop_unused_nodes();
  return graph;
}

}  // namespace texelnet::layers
