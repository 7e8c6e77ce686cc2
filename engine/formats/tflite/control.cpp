#include "formats/tflite/control.hpp"

#include "core/text.hpp"
#include "formats/importing/loops.hpp"

namespace texelnet::tflite {
namespace {

using Tensors = std::vector<Arranged>;

Tensors results_of(const Graphs& graphs, Index graph, const Tensors& inputs, std::size_t count) {
  Tensors results = graphs.add(graph, inputs);
  if (results.size() != count) fail(ErrorCode::invalid_file, "it does not match its body");
  return results;
}

// It names something such as a group norm, and has a graph that spells it out.
void import_composite(Node& node, const Graphs& graphs) {
  enum { body_graph = 1 };
  node.results = results_of(graphs, node.op.options.integer(body_graph), node.inputs, node.op.outputs.size());
}

void import_if(Node& node, const Graphs& graphs) {
  enum { then_graph, else_graph };
  const Symbol condition = node.plain(0);
  const Tensors given(node.inputs.begin() + 1, node.inputs.end());
  const Tensors if_true = results_of(graphs, node.op.options.integer(then_graph), given, node.op.outputs.size());
  const Tensors if_false = results_of(graphs, node.op.options.integer(else_graph), given, node.op.outputs.size());
  for (std::size_t i = 0; i < if_true.size(); ++i) {
    require_support(if_true[i].rank() == if_false[i].rank(),
                    "its two sides give tensors with different numbers of axes");
    const Order& order = if_true[i].order;
    node.give(node.builder.choose(condition, if_true[i].symbol, node.arrange(if_false[i], order)), order);
  }
}

// The positions of the tensors that a loop's body changes. It hands the others on, as it does its weights.
std::vector<std::size_t> changed_by(const ModelFile& file, Index body, std::size_t count) {
  const Integers inputs = file.inputs(body);
  const Integers outputs = file.outputs(body);
  if (inputs.size() != count || outputs.size() != count) fail(ErrorCode::invalid_file, "it does not match its body");
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < count; ++i) {
    if (inputs[i] != outputs[i]) positions.push_back(i);
  }
  return positions;
}

void import_while(Node& node, const Graphs& graphs) {
  enum { condition_graph, body_graph };
  const Index body = node.op.options.integer(body_graph);
  const std::size_t count = node.op.outputs.size();
  if (node.inputs.size() != count) fail(ErrorCode::invalid_file, "it must have as many outputs as inputs");
  const std::vector<std::size_t> changed = changed_by(graphs.file, body, count);
  const auto goes_on = [&](const Tensors& values) {
    return results_of(graphs, node.op.options.integer(condition_graph), values, 1)[0].symbol;
  };
  const auto with_changed = [&](const Symbols& carried) {
    Tensors all = node.inputs;
    for (std::size_t i = 0; i < changed.size(); ++i) all[changed[i]].symbol = carried[i];
    return all;
  };

  Symbols initial;
  for (const std::size_t position : changed) initial.push_back(node.input(position).symbol);
  const auto turn = [&](const Symbol& /*number*/, const Symbols& carried) {
    const Tensors results = results_of(graphs, body, with_changed(carried), count);
    Symbols next{goes_on(results)};
    for (const std::size_t position : changed) {
      require_support(results[position].rank() == node.inputs[position].rank(),
                      "a tensor that it carries changes its number of axes");
      next.push_back(node.arrange(results[position], node.inputs[position].order));
    }
    return next;
  };
  node.results = with_changed(add_loop(node.builder, {}, goes_on(node.inputs), initial, turn));
}

}  // namespace

ControlRule find_control_rule(std::string_view op) {
  if (op == "IF") return import_if;
  if (op == "WHILE") return import_while;
  return op == "STABLEHLO_COMPOSITE" ? import_composite : nullptr;
}

}  // namespace texelnet::tflite
