#pragma once

#include "core/normalization.hpp"
#include "plan/plan.hpp"
#include "player/ends.hpp"

namespace texelnet::player {

// How a picture's pixels become the values of an input.
struct PictureValues {
  // As the caller says, or else as the model's file does, or else as is usual for the type. Throws if the values would
  // not suit the type.
  PictureValues(const SourceData& source, const plan::Port& input);

  Normalization colors;
  float opaque;  // In a fourth channel.
};

}  // namespace texelnet::player
