#pragma once

#include <optional>
#include <vector>

#include "layers/convolution.hpp"

// Shuffles, splits and joins only move whole channels, although networks spell them with reshapes and transposes.

namespace texelnet::layers {

// The same term as one lookup of channels, if it takes several steps that each fetch element by element.
const Term* with_plain_channel_moves(ir::Terms& terms, const Term* term);

// Lets a convolution read the tensors that its input's channels come from, by moving its weights in their place. It
// gives the parts to read, or none if it has changed nothing.
std::vector<const Term*> fold_channel_moves(ir::Terms& terms, const Term* source, Convolution& convolution,
                                            Index most_parts);

}  // namespace texelnet::layers
