// LSTMs and RNNs, for one step or for a sequence. Their states are variables among their inputs.

#include "layers/recurrent.hpp"

#include "core/text.hpp"
#include "formats/tflite/rules.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::tflite {
namespace {

using layers::RecurrentInput;

// Where one direction's inputs start.
struct Direction {
  std::size_t weights;
  std::size_t states;
  bool is_backwards = false;
};

// Which field of the options names the activation, and how a sequence lies.
struct Form {
  int activation;
  bool is_time_major;
};

const char* activation_called(int number) {
  constexpr std::array<const char*, 5> names{"Affine", "Relu", nullptr, nullptr, "Tanh"};
  require_support(number < std::ssize(names) && names.at(number) != nullptr, "the activation number ", number,
                  " is not supported");
  return names.at(number);
}

// A quantised bias has steps of its own.
Symbol as_reals(Node& node, std::size_t input) {
  const Symbol reals = node.builder.cast(node.plain(input), DataType::float32);
  const Steps& steps = node.declared(input).wide_steps;
  return steps ? node.apply("Mul", reals, {steps.scales}) : reals;
}

Symbol with_directions(Node& node, const Symbol& x) { return node.apply("Unsqueeze", x, list_of({0})); }

// Ours adds a second bias.
Symbol with_zeros_after(Node& node, const Symbol& bias) {
  return node.apply(Concat(1), bias, node.apply("Sub", bias, bias));
}

// The file has the gates in the order input, forget, cell, output, and ours as input, output, forget, cell. Without an
// input gate, that is one less the forget gate, which is the sigmoid of the negated sum. Gains are not negated.
Symbol joined_gates(Node& node, std::size_t first, bool has_cell_gate = true, bool are_gains = false) {
  const Symbol forget = as_reals(node, first + 1);
  Symbols gates{node.has(first) ? as_reals(node, first)
                : are_gains     ? forget
                                : node.apply("Neg", forget),
                as_reals(node, first + (has_cell_gate ? 3 : 2)), forget};
  if (has_cell_gate) gates.push_back(as_reals(node, first + 2));
  return with_directions(node, node.builder.apply(Concat(0), gates));
}

Layer lstm_of(Node& node, std::size_t first, const char* activation, Symbols& inputs) {
  enum { input_weights = 0, state_weights = 4, peepholes = 8, biases = 11, projection = 15, projection_bias };
  enum { cell_clip = 1, projection_clip };
  constexpr std::size_t gains = 20;
  inputs[RecurrentInput::weights] = joined_gates(node, first + input_weights);
  inputs[RecurrentInput::state_weights] = joined_gates(node, first + state_weights);
  if (node.has(first + peepholes + 1)) inputs[RecurrentInput::peepholes] = joined_gates(node, first + peepholes, false);
  if (node.has(first + projection)) inputs[RecurrentInput::projection] = as_reals(node, first + projection);
  if (node.has(first + projection_bias))
    inputs[RecurrentInput::projection_bias] = as_reals(node, first + projection_bias);
  if (node.inputs.size() == gains + 4 && node.has(gains + 1)) {
    inputs[RecurrentInput::gate_gains] = joined_gates(node, gains, true, true);
    inputs[RecurrentInput::gate_biases] = joined_gates(node, first + biases);
  } else {
    inputs[RecurrentInput::biases] = with_zeros_after(node, joined_gates(node, first + biases));
  }

  Layer layer("LSTM");
  layer.set("activations", text("Sigmoid,", activation, ",", activation))
      .set("hidden_size", node.length(first + biases + 1));
  if (node.op.options.real(cell_clip) > 0) layer.set("cell_clip", node.op.options.real(cell_clip));
  if (node.op.options.real(projection_clip) > 0) layer.set("projection_clip", node.op.options.real(projection_clip));
  return layer.outputs(3);
}

Layer rnn_of(Node& node, std::size_t first, const char* activation, Symbols& inputs) {
  inputs[RecurrentInput::weights] = with_directions(node, as_reals(node, first));
  inputs[RecurrentInput::state_weights] = with_directions(node, as_reals(node, first + 1));
  inputs[RecurrentInput::biases] = with_zeros_after(node, with_directions(node, as_reals(node, first + 2)));
  return Layer("RNN").set("activations", std::string(activation)).outputs(2);
}

// It gives each step's output, with the axes of the input.
Symbol run_direction(Node& node, bool is_lstm, const Direction& direction, const Form& form) {
  const bool is_one_step = node.input(0).rank() == 2;
  const auto in_other_order = [&](const Symbol& x) { return form.is_time_major ? x : node.transpose(x, {1, 0, 2}); };
  Symbols inputs(RecurrentInput::count);
  inputs[RecurrentInput::sequence] = is_one_step ? with_directions(node, node.plain(0)) : in_other_order(node.plain(0));
  const Symbol batch = node.slice(node.apply("Shape", inputs[0]), list_of({1}), list_of({2}), {0});
  const std::size_t states = is_lstm ? 2 : 1;
  for (std::size_t i = 0; i < states; ++i) {
    inputs[RecurrentInput::first_hidden + i] = node.apply("Reshape", node.plain(direction.states + i),
                                                          node.apply(Concat(0), list_of({1}), batch, list_of({-1})));
  }

  const char* activation = activation_called(node.op.options.byte(form.activation));
  Layer layer = (is_lstm ? lstm_of : rnn_of)(node, direction.weights, activation, inputs);
  const Symbols results =
      node.builder.apply_all(layer.set("direction", direction.is_backwards ? "reverse" : "forward"), inputs);
  for (std::size_t i = 0; i < states; ++i)
    node.updates[direction.states + i] =
        node.apply("Reshape", results[1 + i], list_of(node.declared(direction.states + i).shape));
  const Symbol all = node.apply("Squeeze", results[0], list_of(is_one_step ? Integers{0, 1} : Integers{1}));
  return is_one_step ? all : in_other_order(all);
}

void import_lstm(Node& node, const char* /*layer*/) {
  enum { activation, kernel_or_time_major = 3, diagonal = 5 };
  const bool flag = node.op.options.byte(kernel_or_time_major) != 0;
  require_support(node.is("LSTM") ? !flag : node.op.options.byte(diagonal) == 0,
                  "its basic kernel and diagonal weights are not supported");
  node.give_plain(run_direction(node, true, {1, 18}, {activation, flag}), node.input(0).rank());
}

void import_rnn(Node& node, const char* /*layer*/) {
  const Form form = node.is("RNN") ? Form{0, true} : Form{1, node.op.options.byte(0) != 0};
  node.give_plain(run_direction(node, false, {1, 4}, form), node.input(0).rank());
}

void import_bidirectional(Node& node, const char* /*layer*/) {
  const Table& options = node.op.options;
  const bool is_lstm = node.is("BIDIRECTIONAL_SEQUENCE_LSTM");
  require_support(!node.has(is_lstm ? 39 : 9), "an auxiliary input is not supported");
  const Form form = is_lstm ? Form{0, options.byte(4, 1) != 0} : Form{1, options.byte(0) != 0};
  const Symbol forwards = run_direction(node, is_lstm, is_lstm ? Direction{1, 35} : Direction{1, 4}, form);
  const Symbol backwards =
      run_direction(node, is_lstm, is_lstm ? Direction{18, 37, true} : Direction{5, 8, true}, form);
  const bool merges = options.byte(is_lstm ? 3 : 2) != 0;
  node.give_plain(merges ? node.apply(Concat(2), forwards, backwards) : forwards, 3);
  node.give_plain(backwards, 3);
}

}  // namespace

Rules recurrent_rules() {
  static constexpr Rule rules[]{
      {"LSTM", import_lstm},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", import_lstm},
      {"BIDIRECTIONAL_SEQUENCE_LSTM", import_bidirectional},
      {"RNN", import_rnn},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", import_rnn},
      {"BIDIRECTIONAL_SEQUENCE_RNN", import_bidirectional},
  };
  return rules;
}

}  // namespace texelnet::tflite
