#pragma once

#include "formats/tflite/node.hpp"

namespace texelnet::tflite {

// A file declares each result's type and shape. One that differs from ours shows that we mean something else by the
// operator than the converter did, so this makes that an error. The resolved graph has no trace of the check.
// `type` is what the result should be held as.
void hold_to_declaration(Node& node, std::size_t result, DataType type);

}  // namespace texelnet::tflite
