#pragma once

namespace texelnet::layers {

// The inputs of LSTM, GRU and RNN. Those after the peepholes are an LSTM's that ONNX does not have, for one direction.
struct RecurrentInput {
  enum {
    sequence,
    weights,
    state_weights,
    biases,
    lengths,
    first_hidden,
    first_cell,
    peepholes,
    projection,  // {outputs, hidden}. The attribute "projection_clip" bounds its result, as "cell_clip" does the cell.
    projection_bias,
    gate_gains,  // With these, each gate's sums are normalised.
    gate_biases,
    count
  };
};

}  // namespace texelnet::layers
