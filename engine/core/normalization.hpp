#pragma once

#include <array>
#include <optional>
#include <string>

namespace texelnet {

// An input gets (colour - mean) / deviation, where colours run from 0 to 1.
struct Normalization {
  std::array<float, 3> mean;
  std::array<float, 3> deviation;
};

// What a model's file says of the pictures for one input.
struct DeclaredNormalization {
  std::optional<Normalization> numbers = {};
  std::string fault = {};  // Set if that could not be read.
};

}  // namespace texelnet
