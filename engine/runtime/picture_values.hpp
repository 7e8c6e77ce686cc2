#pragma once

#include "core/normalization.hpp"
#include "graph/graph.hpp"
#include "runtime/ends.hpp"

namespace texelnet::runtime {

// How a picture's pixels become the values of an input.
struct PictureValues {
  // As the caller says, or else as the model's file does, or else as is usual for the type. Throws if the values would
  // not suit the type.
  PictureValues(const SourceData& source, const graph::Port& input, DataType type);

  Normalization colors;
  float opaque;  // In a fourth channel.
};

}  // namespace texelnet::runtime
