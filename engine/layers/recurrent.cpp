// LSTM, GRU and RNN, unrolled. Both directions take their steps together, so a state is {directions, hidden, batch}.

#include <algorithm>
#include <array>

#include "layers/composite.hpp"
#include "layers/recurrent.hpp"
#include "layers/registry.hpp"
#include "layers/size_arithmetic.hpp"

namespace texelnet::layers {
namespace {

// Each step takes a few draws and textures.
constexpr Index most_recurrent_steps = 4096;

struct GateFunction {
  const char* name;
  int parameters = 0;  // How many of alpha and beta it takes.
  float alpha = 0;
  float beta = 0;
};

constexpr auto gate_functions = std::to_array<GateFunction>({{"Sigmoid"},
                                                             {"Tanh"},
                                                             {"Relu"},
                                                             {"Softsign"},
                                                             {"Softplus"},
                                                             {"LeakyRelu", 1, 0.01F},
                                                             {"ThresholdedRelu", 1, 1},
                                                             {"Elu", 1, 1},
                                                             {"HardSigmoid", 2, 0.2F, 0.5F},
                                                             {"Affine", 2, 1, 0},
                                                             {"ScaledTanh", 2, 1, 1}});

template <class Value>
Value attribute_or(const graph::Attributes& attributes, const char* name, const Value& fallback) {
  if (!attributes.has(name)) return fallback;
  const Value* value = std::get_if<Value>(&attributes.values.at(name));
  require(value != nullptr, "the attribute ", name, " has the wrong type");
  return *value;
}

// The attribute "activations" is text here, with commas between the names.
std::vector<GateFunction> gate_functions_of(const graph::Attributes& attributes, const std::string& usual) {
  const auto alphas = attribute_or<std::vector<float>>(attributes, "activation_alpha", {});
  const auto betas = attribute_or<std::vector<float>>(attributes, "activation_beta", {});
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  std::vector<GateFunction> functions;
  for (const std::string& name : split(attribute_or(attributes, "activations", usual), ",")) {
    const auto is_named = [&](const GateFunction& function) {
      const std::string_view known = function.name;
      return std::equal(name.begin(), name.end(), known.begin(), known.end(),
                        [](char a, char b) { return (a | ' ') == (b | ' '); });  // In either case.
    };
    const auto found = std::find_if(gate_functions.begin(), gate_functions.end(), is_named);
    require_support(found != gate_functions.end(), "its activation \"", name, "\" is unknown");
    GateFunction& function = functions.emplace_back(*found);
    if (function.parameters > 0 && alpha != alphas.end()) function.alpha = *alpha++;
    if (function.parameters > 1 && beta != betas.end()) function.beta = *beta++;
  }
  return functions;
}

// What they all share.
class Recurrence {
 public:
  // `usual_functions` are those of one direction, each followed by a comma.
  Recurrence(Composer& composer, Index gates, const std::string& usual_functions)
      : composer_(composer), call_(composer.call), gates_(gates), batch_first_(call_.attributes.flag("layout")) {
    const int direction = call_.attributes.choice("direction", {"forward", "reverse", "bidirectional"});
    directions_ = direction == 2 ? 2 : 1;
    ends_backwards_ = direction != 0;
    require(call_.rank() == 3 && call_.rank(RecurrentInput::state_weights) == 3,
            "its input and its weights need 3 axes");
    steps = call_.sizes()[batch_first_ ? 1 : 0];
    batch_ = call_.sizes()[batch_first_ ? 0 : 1];
    hidden = call_.attributes.integer("hidden_size", call_.shape(RecurrentInput::state_weights)[2]);
    outputs = call_.has(RecurrentInput::projection) ? call_.shape(RecurrentInput::projection).at(0) : hidden;
    require(outputs == call_.sizes(RecurrentInput::state_weights)[2], "its weights do not have the hidden size of ",
            hidden);
    // An open sequence is unrolled to its capacity. That is not known yet when only the shapes are wanted.
    unrolled = composer.wants() == Composer::Wants::terms ? steps.most() : steps.usual();
    require_support(steps > 0 && unrolled <= most_recurrent_steps, "its sequence must have from 1 to ",
                    most_recurrent_steps, " steps, not ", unrolled);
    require_shape(RecurrentInput::weights, {directions_, gates * hidden, call_.sizes()[2]});
    require_shape(RecurrentInput::state_weights, {directions_, gates * hidden, outputs});
    require_shape(RecurrentInput::biases, {directions_, 2 * gates * hidden});
    require_shape(RecurrentInput::lengths, {batch_});
    require_shape(RecurrentInput::peepholes, {directions_, 3 * hidden});

    const std::string usual = directions_ == 2 ? usual_functions + usual_functions : usual_functions;
    functions_ = gate_functions_of(call_.attributes, usual);
    const std::size_t needed = split(usual, ",").size();
    require(functions_.size() == needed, "it needs ", needed, " activations, not ", functions_.size());
  }

  // The input's share of each gate, for all steps in one product. It takes in the state's bias, if asked to.
  void project_inputs(bool with_state_bias) {
    const Index sums = directions_ * gates_ * hidden;
    Part bias = nullptr;
    if (call_.has(RecurrentInput::biases)) {
      bias = composer_.reshape(with_state_bias ? add(bias_of(0), bias_of(1)) : bias_of(0), {sums});
    }
    const Part rows = composer_.reshape(composer_.input(RecurrentInput::sequence), {steps * batch_, call_.sizes()[2]});
    const Part weights = composer_.reshape(composer_.input(RecurrentInput::weights), {sums, call_.sizes()[2]});
    projected_ = composer_.reshape(composer_.apply(Layer("Gemm").transposed(), {rows, weights, bias}),
                                   {steps * batch_ * directions_ * gates_, hidden});
  }

  // 0 for the input's bias, and 1 for the state's.
  Part bias_of(Index which) {
    const Index size = gates_ * hidden;
    return composer_.reshape(
        composer_.slice(composer_.input(RecurrentInput::biases), 1, which * size, (which + 1) * size),
        {directions_, size, 1});
  }

  // The passes of the steps past a frame's last are left out.
  void start(Index step) { composer_.need_only_if(of_sizes::is_less(step, steps)); }
  void finish() { composer_.need_only_if(1); }

  // It looks them up. A slice's offset would be part of the GLSL, and each step would need a program of its own.
  Part projected_at(Index step) {
    if (steps.is_open() || batch_.is_open()) return cut_out_at(step);
    const Index batch = batch_.fixed();
    Integers rows;
    for (Index gate = 0; gate < directions_ * gates_; ++gate) {
      const Index time = time_of(step, gate / gates_).fixed();
      for (Index item = 0; item < batch; ++item) {
        const Index row = batch_first_ ? item * unrolled + time : time * batch + item;
        rows.push_back(row * directions_ * gates_ + gate);
      }
    }
    const Part indices = composer_.constant(Tensor::from_integers({directions_ * gates_, batch}, rows));
    const Part found = composer_.transpose(composer_.apply("Gather", {projected_, indices}), {0, 2, 1});
    return composer_.reshape(found, {directions_, gates_ * hidden, batch_});
  }

  Part first_state(int input) {
    const Index size = input == RecurrentInput::first_hidden ? outputs : hidden;
    const Sizes shape{directions_, size, batch_};
    if (!call_.has(input) && batch_.is_open()) return composer_.expand(composer_.scalar(0), shape);
    if (!call_.has(input))
      return composer_.constant(Tensor(shape.fixed(), std::vector<float>(folded_count(shape.fixed()))));
    require_shape(input, batch_first_ ? Sizes{batch_, directions_, size} : Sizes{directions_, batch_, size});
    return composer_.transpose(composer_.input(input), batch_first_ ? Integers{1, 2, 0} : Integers{0, 2, 1});
  }

  Part peephole(Index number) {
    if (!call_.has(RecurrentInput::peepholes)) return nullptr;
    return composer_.reshape(gate(composer_.input(RecurrentInput::peepholes), number), {directions_, hidden, 1});
  }

  Part gate(Part all, Index number) { return composer_.slice(all, 1, number * hidden, (number + 1) * hidden); }
  Part add(Part a, Part b) { return composer_.apply("Add", {a, b}); }
  Part times(Part a, Part b) { return composer_.apply("Mul", {a, b}); }
  Part rest_of_one(Part x) { return composer_.apply("Sub", {composer_.scalar(1), x}); }

  Part clipped(Part x, const char* attribute = "clip") {
    if (!call_.attributes.has(attribute)) return x;
    const float bound = call_.attributes.real(attribute, 0);
    return composer_.apply("Clip", {x, composer_.scalar(-bound), composer_.scalar(bound)});
  }

  Part normalized(Part sums, Index number) {
    if (!call_.has(RecurrentInput::gate_gains)) return sums;
    const auto own = [&](int input) {
      return gate(composer_.reshape(composer_.needed(input), {1, gates_ * hidden, 1}), number);
    };
    const Part rows = composer_.transpose(sums, {0, 2, 1});
    const Part plain = composer_.apply(Layer("LayerNormalization").set("epsilon", 1e-8F), {rows, composer_.scalar(1)});
    return add(times(composer_.transpose(plain, {0, 2, 1}), own(RecurrentInput::gate_gains)),
               own(RecurrentInput::gate_biases));
  }

  Part projected(Part x) {
    if (!call_.has(RecurrentInput::projection)) return x;
    x = composer_.apply("MatMul", {composer_.input(RecurrentInput::projection), x});
    if (const Part bias = composer_.input(RecurrentInput::projection_bias))
      x = add(x, composer_.reshape(bias, {outputs, 1}));
    return clipped(x, "projection_clip");
  }

  Part activated(std::size_t function, Part x) {
    const GateFunction& first = functions_[function];
    const GateFunction& last = functions_[function + functions_.size() / directions_ * (directions_ - 1)];
    if (first.name == last.name && first.alpha == last.alpha && first.beta == last.beta) return applied(first, x);
    return composer_.concat({applied(first, composer_.slice(x, 0, 0, 1)), applied(last, composer_.slice(x, 0, 1, 2))},
                            0);
  }

  // A sequence keeps its state in the steps beyond its length. States have 32 bits, since their errors add up.
  Part next_state(Index step, Part next, Part state) {
    if (!call_.has(RecurrentInput::lengths)) return composer_.precise(next);
    if (steps.is_open()) {
      Sizes both;
      for (Index direction = 0; direction < directions_; ++direction) both.push_back(time_of(step, direction));
      return composer_.precise(
          where_within_length(composer_.reshape(composer_.list(both), {directions_, 1, 1}), next, state));
    }
    std::vector<float> times;
    for (Index direction = 0; direction < directions_; ++direction) {
      times.insert(times.end(), hidden, static_cast<float>(time_of(step, direction).fixed()));
    }
    const Part time = composer_.constant(Tensor({directions_, hidden, 1}, times));
    return composer_.precise(where_within_length(time, next, state));
  }

  // Output Y, from the hidden state after each step.
  Part all_states(const Parts& states) {
    const Part by_step = stacked(states);
    Parts by_time;
    for (Index direction = 0; direction < directions_; ++direction) {
      const Part own = composer_.slice(by_step, 1, direction, direction + 1);
      by_time.push_back(
          !runs_backwards(direction) || surely_equal(steps, 1) ? own : composer_.slice(own, 0, -1, -steps - 1, -1));
    }
    Part all = composer_.concat(by_time, 1);
    if (call_.has(RecurrentInput::lengths))
      all = where_within_length(composer_.counting(steps, 0, 4), all, composer_.scalar(0));
    return composer_.transpose(all, batch_first_ ? Integers{3, 0, 1, 2} : Integers{0, 1, 3, 2});
  }

  // Output Y_h or Y_c.
  Part last_state(const Parts& states) {
    Part state =
        steps.is_open() ? composer_.apply("Gather", {stacked(states), composer_.integer(steps - 1)}) : states.back();
    if (call_.has(RecurrentInput::lengths))
      state = where_within_length(composer_.scalar(0), state, composer_.scalar(0));
    return composer_.transpose(state, batch_first_ ? Integers{2, 0, 1} : Integers{0, 2, 1});
  }

  Size steps;
  Index unrolled;
  Index hidden;
  Index outputs;  // The same, unless there is a projection.

 private:
  void require_shape(int input, const Sizes& shape) const {
    if (!call_.has(input)) return;
    require(call_.sizes(input) == shape, "input ", input, " must have shape ", shape, ", not ", call_.sizes(input));
  }

  bool runs_backwards(Index direction) const { return ends_backwards_ && direction == directions_ - 1; }

  Size time_of(Index step, Index direction) const {
    const Size within = min(step, steps - 1);
    return runs_backwards(direction) ? steps - 1 - within : within;
  }

  Part cut_out_at(Index step) {
    const Sizes shape{batch_first_ ? batch_ : steps, batch_first_ ? steps : batch_, directions_, gates_ * hidden};
    Parts found;
    for (Index direction = 0; direction < directions_; ++direction) {
      const Part time = composer_.integer(time_of(step, direction));
      const Part both = composer_.apply(Layer("Gather").set("axis", batch_first_ ? 1 : 0),
                                        {composer_.reshape(projected_, shape), time});
      found.push_back(composer_.slice(both, 1, direction, direction + 1));
    }
    return composer_.transpose(composer_.concat(found, 1), {1, 2, 0});
  }

  // The states of a frame's steps, as {steps, directions, hidden, batch}.
  Part stacked(const Parts& states) {
    if (composer_.wants() == Composer::Wants::shapes)
      return composer_.expand(states[0], {steps, directions_, states[0]->size(1), batch_});
    return composer_.slice(
        composer_.reshape(composer_.concat(states, 0), {unrolled, directions_, states[0]->size(1), batch_}), 0, 0,
        steps);
  }

  Part where_within_length(Part time, Part within, Part beyond) {
    return composer_.apply("Where",
                           {composer_.apply("Less", {time, composer_.input(RecurrentInput::lengths)}), within, beyond});
  }

  Part applied(const GateFunction& function, Part x) {
    const std::string_view name = function.name;
    const Part alpha = composer_.scalar(function.alpha);
    const Part beta = composer_.scalar(function.beta);
    if (name == "Affine") return add(times(x, alpha), beta);
    if (name == "ScaledTanh") return times(composer_.apply("Tanh", {times(x, beta)}), alpha);
    return composer_.apply(Layer(function.name).set("alpha", function.alpha).set("beta", function.beta), {x});
  }

  Composer& composer_;
  const Call& call_;
  Index gates_;
  bool batch_first_;
  bool ends_backwards_;  // Whether the last direction runs backwards.
  Index directions_;
  Size batch_;
  std::vector<GateFunction> functions_;
  Part projected_ = nullptr;
};

Parts compose_lstm(Composer& composer) {
  enum Gate { input_gate, output_gate, forget_gate, cell_gate };
  Recurrence lstm(composer, 4, "Sigmoid,Tanh,Tanh,");
  lstm.project_inputs(true);
  const Parts peephole{lstm.peephole(input_gate), lstm.peephole(output_gate), lstm.peephole(forget_gate), nullptr};
  const bool is_coupled = composer.call.attributes.flag("input_forget");
  Part hidden = lstm.first_state(RecurrentInput::first_hidden);
  Part cell = lstm.first_state(RecurrentInput::first_cell);
  Parts states;
  Parts cells;
  for (Index step = 0; step < lstm.unrolled; ++step) {
    lstm.start(step);
    const Part recurrent = composer.apply("MatMul", {composer.input(RecurrentInput::state_weights), hidden});
    const Part sums = composer.precise(lstm.add(recurrent, lstm.projected_at(step)));
    const auto opened = [&](Gate gate) {
      Part sum = lstm.gate(sums, gate);
      if (peephole[gate] != nullptr) sum = lstm.add(sum, lstm.times(peephole[gate], cell));
      return lstm.activated(gate == cell_gate ? 1 : 0, lstm.clipped(lstm.normalized(sum, gate)));
    };
    const Part admitted = opened(input_gate);
    const Part kept = lstm.times(is_coupled ? lstm.rest_of_one(admitted) : opened(forget_gate), cell);
    cell =
        lstm.next_state(step, lstm.clipped(lstm.add(kept, lstm.times(admitted, opened(cell_gate))), "cell_clip"), cell);
    hidden = lstm.next_state(step, lstm.projected(lstm.times(opened(output_gate), lstm.activated(2, cell))), hidden);
    states.push_back(hidden);
    cells.push_back(cell);
  }
  lstm.finish();
  return {lstm.all_states(states), lstm.last_state(states), lstm.last_state(cells)};
}

Parts compose_gru(Composer& composer) {
  enum Gate { update_gate, reset_gate, hidden_gate };
  Recurrence gru(composer, 3, "Sigmoid,Tanh,");
  const bool resets_product = composer.call.attributes.flag("linear_before_reset");
  gru.project_inputs(!resets_product);
  const Part state_bias = resets_product && composer.call.has(RecurrentInput::biases) ? gru.bias_of(1) : nullptr;
  // Otherwise the hidden gate's product has to wait for the reset gate.
  const Part early_weights =
      composer.slice(composer.input(RecurrentInput::state_weights), 1, 0, (resets_product ? 3 : 2) * gru.hidden);
  const Part late_weights = gru.gate(composer.input(RecurrentInput::state_weights), hidden_gate);
  Part hidden = gru.first_state(RecurrentInput::first_hidden);
  Parts states;
  for (Index step = 0; step < gru.unrolled; ++step) {
    gru.start(step);
    Part early = composer.apply("MatMul", {early_weights, hidden});
    if (state_bias != nullptr) early = gru.add(early, state_bias);
    composer.precise(early);
    // Each gate looks up its own input. Shared by several passes, that would take a pass itself.
    const auto opened = [&](Gate gate, Part recurrent) {
      const Part sum = gru.add(recurrent, gru.gate(gru.projected_at(step), gate));
      return gru.activated(gate == hidden_gate ? 1 : 0, gru.clipped(sum));
    };
    const Part reset = opened(reset_gate, gru.gate(early, reset_gate));
    const Part late = resets_product ? gru.times(reset, gru.gate(early, hidden_gate))
                                     : composer.apply("MatMul", {late_weights, gru.times(reset, hidden)});
    const Part kept = opened(update_gate, gru.gate(early, update_gate));
    const Part fresh = gru.times(gru.rest_of_one(kept), opened(hidden_gate, late));
    hidden = gru.next_state(step, gru.add(fresh, gru.times(kept, hidden)), hidden);
    states.push_back(hidden);
  }
  gru.finish();
  return {gru.all_states(states), gru.last_state(states)};
}

Parts compose_rnn(Composer& composer) {
  Recurrence rnn(composer, 1, "Tanh,");
  rnn.project_inputs(true);
  Part hidden = rnn.first_state(RecurrentInput::first_hidden);
  Parts states;
  for (Index step = 0; step < rnn.unrolled; ++step) {
    rnn.start(step);
    const Part recurrent = composer.apply("MatMul", {composer.input(RecurrentInput::state_weights), hidden});
    states.push_back(hidden = rnn.next_state(
                         step, rnn.activated(0, rnn.clipped(rnn.add(recurrent, rnn.projected_at(step)))), hidden));
  }
  rnn.finish();
  return {rnn.all_states(states), rnn.last_state(states)};
}

}  // namespace

void add_recurrent(Registry& registry) {
  registry["LSTM"] = std::make_shared<Composite>(
      Signature{.min_inputs = 3, .max_inputs = RecurrentInput::count, .max_outputs = 3}, compose_lstm);
  registry["RNN"] =
      std::make_shared<Composite>(Signature{.min_inputs = 3, .max_inputs = 6, .max_outputs = 2}, compose_rnn);
  registry["GRU"] =
      std::make_shared<Composite>(Signature{.min_inputs = 3, .max_inputs = 6, .max_outputs = 2}, compose_gru);
}

}  // namespace texelnet::layers
