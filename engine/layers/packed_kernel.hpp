#pragma once

#include "layers/lowering.hpp"
#include "layers/quantised_matrix.hpp"

namespace texelnet::layers {

// `pixels`, of shape {1, inputs, count}, with channels of zeros added so that no step of the kernel needs a mask.
const Term* padded_to_steps(ir::Terms& terms, const Term* pixels, const QuantisedMatrix& matrix);

// The product of such pixels with the weights. Its shape is {1, outputs, count}. See Lowering for the last.
const Term* multiply_packed(ir::Terms& terms, const Term* pixels, const CodeReader& weights, bool counts_every_digit);

}  // namespace texelnet::layers
