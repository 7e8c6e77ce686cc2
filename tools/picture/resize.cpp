// Pillow's way of scaling: classifiers are trained on its results, and lose accuracy on others.

#include <algorithm>
#include <array>
#include <cmath>

#include "picture/picture.hpp"
#include "picture/pixels.hpp"

namespace texelnet::picture {
namespace {

double radius_of(Filter filter) { return filter == Filter::linear ? 1 : 2; }

double weight_at(Filter filter, double offset) {
  const double d = std::abs(offset);
  if (d >= radius_of(filter)) return 0;
  if (filter == Filter::linear) return 1 - d;
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((-0.5 * d + 2.5) * d - 4) * d + 2;  // Catmull-Rom
}

// The run of source pixels that one new pixel averages.
struct Taps {
  int first = 0;
  std::vector<float> weights;
};

Taps taps_for(int position, int old_length, int new_length, Filter filter) {
  const double step = static_cast<double>(old_length) / new_length;
  const double stretch = std::max(step, 1.0);  // Widening the filter when shrinking is what antialiases.
  const double centre = (position + 0.5) * step;
  const double reach = radius_of(filter) * stretch;
  const int end = std::min(static_cast<int>(centre + reach + 0.5), old_length);

  Taps taps;
  taps.first = std::max(static_cast<int>(centre - reach + 0.5), 0);
  double total = 0;
  for (int source = taps.first; source < end; ++source) {
    const double weight = weight_at(filter, (source + 0.5 - centre) / stretch);
    taps.weights.push_back(static_cast<float>(weight));
    total += weight;
  }
  for (float& weight : taps.weights) weight /= static_cast<float>(total);
  return taps;
}

// Scales each row and stores it as a column, so that two calls scale both axes and leave the picture upright.
Picture scale_rows_into_columns(const Picture& picture, int length, Filter filter) {
  Picture result = blank_picture(picture.height, length);
  for (int x = 0; x < length; ++x) {
    const Taps taps = taps_for(x, picture.width, length, filter);
    for (int y = 0; y < picture.height; ++y) {
      const std::uint8_t* source = &picture.rgb[offset_of(picture, taps.first, y)];
      std::array<float, channels> sums{};
      for (const float weight : taps.weights) {
        for (float& sum : sums) sum += weight * static_cast<float>(*source++);
      }
      std::transform(sums.begin(), sums.end(), &result.rgb[offset_of(result, y, x)], to_byte);
    }
  }
  return result;
}

}  // namespace

Picture resize(const Picture& picture, int width, int height, Filter filter) {
  check_consistent(picture);
  checked_pixel_count(width, height);
  return scale_rows_into_columns(scale_rows_into_columns(picture, width, filter), height, filter);
}

}  // namespace texelnet::picture
