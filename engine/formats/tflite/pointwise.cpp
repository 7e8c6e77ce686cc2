// Operators that work on each element alone, in whatever order their inputs are.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/data_type.hpp"
#include "formats/importing/quantisation.hpp"
#include "formats/tflite/rules.hpp"

namespace texelnet::tflite {
namespace {

// The inputs, lined up for broadcasting.
struct Operands {
  Operands(Node& node, std::size_t count) : order(node.common_order()) {
    const auto is_full_and_computed = [&](const Arranged& x) {
      return x.symbol.value && x.order.size() == order.size();
    };
    const bool scalars_suffice = std::any_of(node.inputs.begin(), node.inputs.end(), is_full_and_computed);
    for (std::size_t i = 0; i < count; ++i) {
      const Tensor& constant = node.input(i).symbol.constant;
      symbols.push_back(scalars_suffice && constant.size() == 1 ? Symbol{constant.reshaped({})}
                                                                : node.arrange(node.input(i), order));
    }
  }

  const Symbol& operator[](std::size_t i) const { return symbols[i]; }

  Order order;
  Symbols symbols;
};

const Symbol& first_input(Node& node) { return node.input(0).symbol; }
void give_like_input(Node& node, const Symbol& y) { node.give(y, node.input(0).order); }

// The importer converts what has steps of 8 or 16 bits, before and after this.
void import_conversion(Node& node, const char* /*layer*/) {
  Arranged x = node.as_stored(0);
  if (const Steps& from = node.declared(0).wide_steps) {
    x.symbol = importing::dequantise(node.builder, x.symbol, {{from.scales}, {from.zero_points}});
  }
  if (const Steps& to = node.declared_outputs[0].wide_steps) {
    const Symbol count = node.apply("Round", node.apply("Div", x.symbol, scalar(to.scale())));
    x.symbol = node.as_result_type(node.apply("Add", count, scalar(to.zero_point())));
  }
  node.results.push_back(x);
}

// The importer has made the constant dense.
void import_densify(Node& node, const char* /*layer*/) { node.results.push_back(node.as_stored(0)); }

void import_cast(Node& node, const char* /*layer*/) { give_like_input(node, node.as_result_type(first_input(node))); }
void import_unary(Node& node, const char* layer) { give_like_input(node, node.apply(layer, first_input(node))); }

void import_bounded_relu(Node& node, const char* /*layer*/) {
  give_like_input(node, node.clip(first_input(node), node.is("RELU_N1_TO_1") ? -1 : 0, node.is("RELU6") ? 6 : 1));
}

void import_leaky_relu(Node& node, const char* layer) {
  enum { alpha };
  give_like_input(node, node.apply(Layer(layer).set("alpha", node.op.options.real(alpha)), first_input(node)));
}

void import_gelu(Node& node, const char* layer) {
  enum { is_approximate };
  const char* form = node.op.options.byte(is_approximate) != 0 ? "tanh" : "none";
  give_like_input(node, node.apply(layer_with(layer, "approximate", form), first_input(node)));
}

void import_reciprocal_root(Node& node, const char* /*layer*/) {
  give_like_input(node, node.apply("Reciprocal", node.apply("Sqrt", first_input(node))));
}

void import_square(Node& node, const char* /*layer*/) {
  give_like_input(node, node.apply("Mul", first_input(node), first_input(node)));
}

void import_fake_quantisation(Node& node, const char* /*layer*/) {
  enum { min, max, bit_count, is_narrow };
  const Table& options = node.op.options;
  const Index bits = options.integer(bit_count);
  require(bits >= 2 && bits <= 16 && options.real(min) < options.real(max), "its range or its bits make no sense");
  const auto steps = static_cast<float>((1 << bits) - 1 - (options.byte(is_narrow) != 0 ? 1 : 0));
  const float scale = (options.real(max) - options.real(min)) / steps;
  // The range shifts so that a step falls on zero.
  const float lowest = -std::clamp(std::round(-options.real(min) / scale), 0.0F, steps);
  const Symbol unrounded = node.clip(node.apply("Div", first_input(node), scalar(scale)), lowest, lowest + steps);
  give_like_input(node,
                  node.apply("Mul", node.apply("Floor", node.apply("Add", unrounded, scalar(0.5F))), scalar(scale)));
}

void import_binary(Node& node, const char* layer) {
  const Operands x(node, 2);
  node.give(node.apply(layer, x[0], x[1]), x.order);
}

void import_arithmetic(Node& node, const char* layer) {
  enum { activation };
  const Operands x(node, 2);
  node.give(node.activate(node.apply(layer, x[0], x[1]), activation), x.order);
}

void import_sum_of_all(Node& node, const char* layer) {
  const Operands x(node, node.inputs.size());
  node.give(node.builder.apply(Layer(layer), x.symbols), x.order);
}

void import_not_equal(Node& node, const char* /*layer*/) {
  const Operands x(node, 2);
  node.give(node.apply("Not", node.apply("Equal", x[0], x[1])), x.order);
}

void import_squared_difference(Node& node, const char* /*layer*/) {
  const Operands x(node, 2);
  const Symbol difference = node.apply("Sub", x[0], x[1]);
  node.give(node.apply("Mul", difference, difference), x.order);
}

Symbol floored_quotient(Node& node, const Operands& x) { return node.apply("Floor", node.apply("Div", x[0], x[1])); }

void import_floor_divide(Node& node, const char* /*layer*/) {
  const Operands x(node, 2);
  if (is_floating(node.declared(0).type)) return node.give(floored_quotient(node, x), x.order);
  node.give(node.apply("Div", node.apply("Sub", x[0], node.apply("Mod", x[0], x[1])), x[1]), x.order);
}

void import_angle(Node& node, const char* /*layer*/) {
  const Operands operands(node, 2);
  const Symbol& y = operands[0];
  const Symbol& x = operands[1];
  constexpr float pi = std::numbers::pi_v<float>;
  const Symbol zero = scalar(0);
  const Symbol half_turn = node.apply("Where", node.apply("Less", y, zero), scalar(-pi), scalar(pi));
  const Symbol correction = node.apply("Where", node.apply("Less", x, zero), half_turn, zero);
  const Symbol angle = node.apply("Add", node.apply("Atan", node.apply("Div", y, x)), correction);
  const Symbol upright = node.apply("Mul", node.apply("Sign", y), scalar(pi / 2));
  node.give(node.apply("Where", node.apply("Equal", x, zero), upright, angle), operands.order);
}

void import_select(Node& node, const char* layer) {
  // In the older form, a list of conditions runs along the first axis.
  if (node.is("SELECT") && node.input(0).rank() == 1 && node.input(1).rank() > 1) {
    Shape shape(node.input(1).rank(), 1);
    shape[0] = -1;
    node.inputs[0] = {node.apply("Reshape", first_input(node), list_of(shape)), file_order(rank_of(shape))};
  }
  const Operands x(node, 3);
  node.give(node.apply(layer, x[0], x[1], x[2]), x.order);
}

}  // namespace

Rules pointwise_rules() {
  static constexpr Rule rules[]{
      {"DENSIFY", import_densify, nullptr, Rule::picks},
      {"DEQUANTIZE", import_conversion},
      {"QUANTIZE", import_conversion, nullptr, Rule::rescales},
      {"FAKE_QUANT", import_fake_quantisation},
      {"CAST", import_cast, nullptr, Rule::reads_raw},
      {"ABS", import_unary, "Abs"},
      {"CEIL", import_unary, "Ceil"},
      {"COS", import_unary, "Cos"},
      {"ELU", import_unary, "Elu"},
      {"EXP", import_unary, "Exp"},
      {"FLOOR", import_unary, "Floor"},
      {"HARD_SWISH", import_unary, "HardSwish"},
      {"LOG", import_unary, "Log"},
      {"LOGICAL_NOT", import_unary, "Not"},
      {"LOGISTIC", import_unary, "Sigmoid"},
      {"NEG", import_unary, "Neg", Rule::reads_raw},
      {"RELU", import_unary, "Relu"},
      {"ROUND", import_unary, "Round"},
      {"SIGN", import_unary, "Sign"},
      {"SIN", import_unary, "Sin"},
      {"SQRT", import_unary, "Sqrt"},
      {"TANH", import_unary, "Tanh"},
      {"RELU6", import_bounded_relu},
      {"RELU_0_TO_1", import_bounded_relu},
      {"RELU_N1_TO_1", import_bounded_relu},
      {"LEAKY_RELU", import_leaky_relu, "LeakyRelu"},
      {"GELU", import_gelu, "Gelu"},
      {"RSQRT", import_reciprocal_root},
      {"SQUARE", import_square},
      {"ADD", import_arithmetic, "Add"},
      {"SUB", import_arithmetic, "Sub"},
      {"MUL", import_arithmetic, "Mul"},
      {"DIV", import_arithmetic, "Div"},
      {"ADD_N", import_sum_of_all, "Sum"},
      {"MAXIMUM", import_binary, "Max", Rule::picks},
      {"MINIMUM", import_binary, "Min", Rule::picks},
      {"POW", import_binary, "Pow"},
      {"PRELU", import_binary, "PRelu"},
      {"FLOOR_MOD", import_binary, "Mod"},
      {"FLOOR_DIV", import_floor_divide},
      {"SQUARED_DIFFERENCE", import_squared_difference},
      {"ATAN2", import_angle},
      {"EQUAL", import_binary, "Equal"},
      {"NOT_EQUAL", import_not_equal},
      {"GREATER", import_binary, "Greater"},
      {"GREATER_EQUAL", import_binary, "GreaterOrEqual"},
      {"LESS", import_binary, "Less"},
      {"LESS_EQUAL", import_binary, "LessOrEqual"},
      {"LOGICAL_AND", import_binary, "And"},
      {"LOGICAL_OR", import_binary, "Or"},
      {"SELECT", import_select, "Where", Rule::picks},
      {"SELECT_V2", import_select, "Where", Rule::picks},
  };
  return rules;
}

}  // namespace texelnet::tflite
