// The layers of a transformer, as PyTorch's exporters spell them out.

#include <algorithm>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "graph/pattern.hpp"
#include "graph/rewrite.hpp"

namespace texelnet::graph {
namespace {

// x * (1 / sqrt(mean(x * x) + epsilon)) * gains, or the same with a division.
void recognise_rms_norm(Node& node, const Pattern& result) {
  const Pattern product = result.as("Mul");
  const Pattern gains = product[0].operand().value ? product[0] : product[1];
  const Pattern normalized = product.beside(gains);
  const Pattern quotient = normalized.as("Mul").either("Div");
  const Pattern inverse = quotient[0].number() == 1.0F ? quotient : normalized.as("Mul").either("Reciprocal");
  const Pattern x = inverse ? normalized.beside(inverse) : normalized.as("Div")[0];
  const Pattern sum = (inverse ? inverse : normalized).either("Sqrt")[0].as("Add");
  const Pattern mean = sum.either("ReduceMean");
  const std::optional<float> epsilon = sum.beside(mean).number();
  const Pattern squares = mean[0];
  const bool squares_x = squares[0] == x && (squares.as("Pow")[1].number() == 2.0F || squares.as("Mul")[1] == x);
  if (!squares_x || !epsilon || !gains.operand().value || x.sizes().empty()) return;

  const auto axis = static_cast<Index>(mean[1].number().value_or(-2));
  const bool is_along_rows = (axis == -1 || axis == rank_of(x.sizes()) - 1) && mean.sizes().size() == x.sizes().size();
  if (is_along_rows && is_floating(x.operand().type) && surely_equal(x.sizes(), result.sizes()))
    replace(node, "RMSNormalization", {x.id, gains.id}, {{{"epsilon", *epsilon}}});
}

// Whether it is the first or the second half of each row of `whole`.
bool is_half_of(const Pattern& part, const Pattern& whole, int which) {
  const Pattern slice = part.as("Slice");
  if (!(slice[0] == whole) || (slice[4] && slice[4].number() != 1.0F)) return false;
  const float axis = slice[3].number().value_or(0);
  const Size half = part.sizes().back();
  return (axis == -1 || axis == 3) && !half.is_open() && surely_equal(2 * half, whole.sizes().back()) &&
         slice[1].number() == static_cast<float>(which * half.fixed());
}

// Whether the two halves of each row are the same.
bool repeats_its_half(Pattern table) {
  while (table.node() != nullptr && table.node()->definition->is_pointwise() && table.node()->inputs.size() <= 2 &&
         (!table[1] || table[1].number())) {
    table = table[0];
  }
  return table.as("Concat").runs_along_rows(0) && table[0] == table[1] && !table[2];
}

// x * cos + concat(-x's second half, x's first half) * sin. It gives the nodes that must come before this one.
std::vector<Node> recognise_rotation(Graph& graph, Node& node, const Pattern& result) {
  const Pattern sum = result.as("Add");
  const Pattern with_sines = sum[0].as("Mul").either("Concat") ? sum[0] : sum[1].as("Mul");
  const Pattern turned = with_sines.either("Concat");
  const Pattern x = turned[1][0];
  if (x.sizes().size() != 4 || !turned.runs_along_rows(0) || turned[2] || !surely_equal(x.sizes(), result.sizes()) ||
      !is_half_of(turned[0].as("Neg")[0], x, 1) || !is_half_of(turned[1], x, 0)) {
    return {};
  }

  std::vector<int> inputs{x.id};
  for (const Pattern& factor : {sum.beside(with_sines).as("Mul").beside(x), with_sines.beside(turned)}) {
    const Pattern table = factor.as("Unsqueeze")[0];
    const bool suits = table.sizes().size() == 3 && factor[1].number() == 1.0F && table.sizes()[2] == x.sizes()[3];
    if (!suits || !repeats_its_half(table)) return {};
    inputs.push_back(table.id);
  }

  const Index pairs = x.sizes()[3].fixed() / 2;
  const auto list = [&](Index number) { return graph.add_value(operand_of(Tensor::from_integers({1}, {number}))); };
  std::vector<Node> slices(2, node);
  for (std::size_t i = 0; i < 2; ++i) {
    int& table = inputs[i + 1];
    replace(slices[i], "Slice", {table, list(0), list(pairs), list(2)});
    slices[i].rearranges = table;
    Operand half = graph.values[table];
    half.sizes[2] = pairs;
    slices[i].outputs = {table = graph.add_value(half)};
  }
  replace(node, "RotaryEmbedding", inputs);
  return slices;
}

// Takes any constant factors and divisors off it.
Pattern unscaled(Pattern x, float& scale) {
  for (;;) {
    if (const std::optional<float> divisor = x.as("Div")[1].number()) {
      scale /= *divisor;
      x = x[0];
      continue;
    }
    const Pattern factor = x.as("Mul")[0].number() ? x[0] : x.as("Mul")[1];
    if (!factor.number()) return x;
    scale *= factor.number().value_or(1);
    x = x.beside(factor);
  }
}

// The keys or values before each head was repeated for its group of queries.
Pattern unrepeated(const Pattern& heads) {
  const Pattern expanded = heads.as("Reshape")[0].as("Expand");
  const Pattern own = expanded[0].as("Unsqueeze")[0];
  if (own.sizes().size() != 4 || expanded.sizes().size() != 5 || expanded[0][1].number() != 2.0F) return heads;
  const Sizes& shape = own.sizes();
  const Size group = expanded.sizes()[2];
  const bool repeats = expanded.sizes() == Sizes{shape[0], shape[1], group, shape[2], shape[3]} &&
                       heads.sizes() == Sizes{shape[0], shape[1] * group, shape[2], shape[3]};
  return repeats ? own : heads;
}

// softmax(queries * transposed keys * scale + mask) * values
void recognise_attention(Node& node, const Pattern& result) {
  Pattern weights = result.as("MatMul")[0];
  if (weights.as("Where")[0].as("IsNaN")[0] == weights[2] && weights[1].number() == 0.0F) weights = weights[2];
  if (!weights.as("Softmax").runs_along_rows(-1) || weights.sizes().size() != 4) return;

  float scale = 1;
  const Pattern sum = weights[0].as("Add");
  const Pattern product = unscaled(sum ? sum[0] : weights[0], scale).as("MatMul");
  const Pattern queries = unscaled(product[0], scale);
  const Pattern columns = unscaled(product[1], scale).as("Transpose");
  if (!columns || columns.node()->attributes.integers("perm") != Integers{0, 1, 3, 2}) return;
  const Pattern all_keys = unscaled(columns[0], scale);
  const Sizes& scores = weights.sizes();
  for (const Pattern& factor : {queries, all_keys, result[1], product}) {
    const Sizes& shape = factor.sizes();
    if (shape.size() != 4 || shape[0] != scores[0] || shape[1] != scores[1]) return;
  }
  if (product.sizes() != scores || queries.sizes()[3].is_open()) return;

  const Pattern keys = unrepeated(all_keys);
  const Pattern values = unrepeated(result[1]);
  if (keys.sizes()[1] != values.sizes()[1]) return;
  replace(node, "Attention", {queries.id, keys.id, values.id, sum[1].id}, {{{"scale", scale}}});
}

}  // namespace

Graph recognise_transformers(Graph graph) {
  const std::vector<int> makers = graph.makers();
  std::vector<Node> nodes;
  for (Node node : graph.nodes) {
    const Pattern result(graph, makers, node.outputs[0]);
    if (result.id == node.outputs[0]) {
      recognise_rms_norm(node, result);
      recognise_attention(node, result);
      for (Node& earlier : recognise_rotation(graph, node, result)) nodes.push_back(std::move(earlier));
    }
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
  graph.drop_unused_nodes();
  return graph;
}

}  // namespace texelnet::graph
