#include "player/picture_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/data_type.hpp"
#include "core/text.hpp"

namespace texelnet::player {
namespace {

// With fewer between black and white, the numbers were meant for an input of floats.
constexpr float fewest_levels = 8;

bool counts_levels(DataType type) { return !is_floating(type) && type != DataType::boolean; }

void require_integer_levels(const Normalization& normalization, const std::string& input, DataType type) {
  const Range range = range_of(type);
  for (std::size_t c = 0; c < 3; ++c) {
    const float black = -normalization.mean.at(c) / normalization.deviation.at(c);
    const float white = black + 1 / normalization.deviation.at(c);
    // Quantised colours from -1 to 1 end one step past the type.
    const bool fits = std::round(std::min(black, white)) >= range.lowest - 1 &&
                      std::round(std::max(black, white)) <= range.highest + 1;
    require(fits && std::abs(white - black) >= fewest_levels, "the input \"", input, "\" is ", type,
            ", but its source's mean and deviation make black ", black + 0.0F, " and white ", white,
            ". Colours run from 0 to 1, so a deviation of 1/255 gives 256 levels");
  }
}

float usual_white(DataType type) { return counts_levels(type) ? 255 : 1; }

Normalization normalization_for(const SourceData& source, const plan::Port& input) {
  const DataType type = input.type;
  if (source.normalization) {
    if (counts_levels(type)) require_integer_levels(*source.normalization, input.name, type);
    return *source.normalization;
  }
  const auto& [declared, fault] = input.normalization;
  require(fault.empty(), "the source of the input \"", input.name,
          "\" needs a mean and a deviation, since the model's metadata cannot give them: ", fault);
  if (declared) return *declared;
  require(type != DataType::int8, "the input \"", input.name,
          "\" is int8, so its source needs a mean and a deviation. ", "For -128 to 127, they are 128/255 and 1/255");
  const float level = 1 / usual_white(type);
  return {{0, 0, 0}, {level, level, level}};
}

}  // namespace

PictureValues::PictureValues(const SourceData& source, const plan::Port& input)
    : colors(normalization_for(source, input)), opaque(usual_white(input.type)) {}

}  // namespace texelnet::player
