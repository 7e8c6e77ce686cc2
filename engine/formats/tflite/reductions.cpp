// Operators that work along axes.

#include <algorithm>

#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"

namespace texelnet::tflite {
namespace {

void import_reduction(Node& node, const char* layer) {
  enum { keeps_rank };
  const Arranged& x = node.input(0);
  const Integers listed = x.positions_of(node.integers(1));
  Integers positions;  // An axis may be listed twice.
  for (Index i = 0; i < x.rank(); ++i) {
    if (std::count(listed.begin(), listed.end(), i) != 0) positions.push_back(i);
  }
  if (positions.empty()) return node.give(x.symbol, x.order);
  const bool keeps = node.op.options.byte(keeps_rank) != 0;
  node.give(node.apply(layer_with(layer, "keepdims", Index{keeps}), x.symbol, list_of(positions)),
            keeps ? x.order : x.order_without(positions));
}

void import_position_of_extreme(Node& node, const char* layer) {
  const Arranged& x = node.input(0);
  const Index position = x.position_of(node.integer(1));
  const Symbol found = node.apply(layer_with(layer, "axis", position).set("keepdims", 0), x.symbol);
  node.give(node.as_result_type(found), x.order_without({position}));
}

void import_softmax(Node& node, const char* layer) {
  enum { beta };
  const Arranged& x = node.input(0);
  const float sharpness = node.is("SOFTMAX") ? node.op.options.real(beta) : 1;
  const Symbol scores = sharpness == 1 ? x.symbol : node.apply("Mul", x.symbol, scalar(sharpness));
  node.give(node.apply(layer_with(layer, "axis", x.position_of(-1)), scores), x.order);
}

void import_unit_length(Node& node, const char* layer) {
  enum { activation };
  constexpr float shortest = 1e-6F;
  const Arranged& x = node.input(0);
  const Symbol length = node.apply("Max", node.apply(layer, x.symbol, list_of({x.position_of(-1)})), scalar(shortest));
  node.give(node.activate(node.apply("Div", x.symbol, length), activation), x.order);
}

void import_cumulative_sum(Node& node, const char* layer) {
  enum { is_exclusive, is_reversed };
  const Arranged& x = node.input(0);
  Layer sum = layer_with(layer, "exclusive", node.op.options.byte(is_exclusive));
  sum.set("reverse", node.op.options.byte(is_reversed));
  node.give(node.apply(sum, x.symbol, list_of({x.position_of(node.integer(1))})), x.order);
}

void import_largest(Node& node, const char* layer) {
  give_inputs_the_steps_of_the_result(node);
  const Arranged& x = node.input(0);
  const Symbol count = node.apply("Reshape", node.plain(1), list_of({1}));
  const Symbols found =
      node.builder.apply_all(layer_with(layer, "axis", x.position_of(-1)).outputs(2), {x.symbol, count});
  node.give(found[0], x.order);
  node.give(node.as_result_type(found[1]), x.order);
}

}  // namespace

Rules reduction_rules() {
  static constexpr Rule rules[]{
      {"MEAN", import_reduction, "ReduceMean"},
      {"SUM", import_reduction, "ReduceSum"},
      {"REDUCE_PROD", import_reduction, "ReduceProd"},
      {"REDUCE_MAX", import_reduction, "ReduceMax", Rule::picks},
      {"REDUCE_MIN", import_reduction, "ReduceMin", Rule::picks},
      {"REDUCE_ANY", import_reduction, "ReduceMax"},
      {"REDUCE_ALL", import_reduction, "ReduceMin"},
      {"ARG_MAX", import_position_of_extreme, "ArgMax"},
      {"ARG_MIN", import_position_of_extreme, "ArgMin"},
      {"SOFTMAX", import_softmax, "Softmax"},
      {"LOG_SOFTMAX", import_softmax, "LogSoftmax"},
      {"L2_NORMALIZATION", import_unit_length, "ReduceL2"},
      {"CUMSUM", import_cumulative_sum, "CumSum"},
      {"TOPK_V2", import_largest, "TopK"},
  };
  return rules;
}

}  // namespace texelnet::tflite
