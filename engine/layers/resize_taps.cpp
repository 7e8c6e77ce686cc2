#include "layers/resize_taps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "layers/reduce.hpp"

namespace texelnet::layers {
namespace {

// Of one axis, for all its outputs. They are worked out on the CPU.
constexpr Index max_resize_taps = Index{1} << 22;

enum class Filter { nearest, linear, cubic };
enum class Rounding { half_down, half_up, down, up };
enum class Aspect { stretch, not_larger, not_smaller };
enum class Coordinates { half_pixel, symmetric, pytorch, align_corners, asymmetric, tf_nearest, crop };

struct ResizeModes {
  explicit ResizeModes(const graph::Attributes& attributes)
      : filter(static_cast<Filter>(attributes.choice("mode", {"nearest", "linear", "cubic"}))),
        rounding(static_cast<Rounding>(
            attributes.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}))),
        aspect(static_cast<Aspect>(
            attributes.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}))),
        coordinates(static_cast<Coordinates>(
            attributes.choice("coordinate_transformation_mode",
                              {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                               "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}))),
        cubic_a(attributes.real("cubic_coeff_a", -0.75F)),
        antialias(attributes.flag("antialias")),
        excludes_outside(attributes.flag("exclude_outside")),
        multiplies_by_step(attributes.flag("multiplies_by_step")) {}

  Filter filter;
  Rounding rounding;
  Aspect aspect;
  Coordinates coordinates;
  float cubic_a;
  bool antialias;
  bool excludes_outside;
  bool multiplies_by_step;  // As LiteRT does, where ONNX divides by the scale.
};

struct Stretch {
  int axis;
  Index input;
  Index output;
  float scale;
  float length;  // The output's size before it is rounded.
  float start = 0;
  float end = 1;
};

std::vector<Stretch> stretches_of(const Call& call, const ResizeModes& modes) {
  const std::vector<int> axes = call.attributes.has("axes")
                                    ? resolve_axes(call.attributes.integers("axes"), call.rank())
                                    : axes_from(0, call.rank());
  const std::vector<float> region = call.floats(1);
  const std::vector<float> scales = call.floats(2);
  const Integers sizes = call.integers(3);
  require((sizes.empty() ? scales.size() : sizes.size()) == axes.size(), "it needs ", axes.size(), " scales or sizes");
  const bool crops = modes.coordinates == Coordinates::crop && !region.empty();
  require(!crops || region.size() == 2 * axes.size(), "its region needs ", 2 * axes.size(), " numbers");

  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Index input = call.shape()[axes[i]];
    const float scale = sizes.empty() ? scales[i] : static_cast<float>(sizes[i]) / static_cast<float>(input);
    const float length = sizes.empty() ? scale * static_cast<float>(input) : static_cast<float>(sizes[i]);
    require(scale > 0 && input > 0 && length < max_elements, "it cannot scale an axis of ", input, " by ", scale);
    stretches.push_back({axes[i], input, sizes.empty() ? static_cast<Index>(length) : sizes[i], scale, length,
                         crops ? region[i] : 0, crops ? region[axes.size() + i] : 1});
  }
  if (sizes.empty() || modes.aspect == Aspect::stretch) return stretches;

  const auto ends = std::minmax_element(stretches.begin(), stretches.end(),
                                        [](const Stretch& a, const Stretch& b) { return a.scale < b.scale; });
  const float scale = (modes.aspect == Aspect::not_larger ? ends.first : ends.second)->scale;
  for (Stretch& stretch : stretches) {
    stretch.scale = scale;
    stretch.length = scale * static_cast<float>(stretch.input);
    stretch.output = std::llround(stretch.length);
  }
  return stretches;
}

// In floats, as other runtimes work, so that a position that falls on a tie goes the same way.
float source_position(Coordinates coordinates, const Stretch& stretch, float at) {
  const auto last = static_cast<float>(stretch.input - 1);
  const auto last_output = static_cast<float>(stretch.output - 1);
  const float centred = (at + 0.5F) / stretch.scale - 0.5F;
  switch (coordinates) {
    case Coordinates::half_pixel:
      return centred;
    case Coordinates::symmetric:
      return centred + (last + 1) / 2 * (1 - static_cast<float>(stretch.output) / stretch.length);
    case Coordinates::pytorch:
      return stretch.output > 1 ? centred : 0;
    case Coordinates::align_corners:
      return stretch.output > 1 ? at * last / last_output : 0;
    case Coordinates::asymmetric:
      return at / stretch.scale;
    case Coordinates::tf_nearest:
      return (at + 0.5F) / stretch.scale;
    case Coordinates::crop:
      break;
  }
  if (stretch.output <= 1) return (stretch.start + stretch.end) * last / 2;
  return stretch.start * last + at * (stretch.end - stretch.start) * last / last_output;
}

float stepped_position(Coordinates coordinates, const Stretch& stretch, float at) {
  const Index spare = coordinates == Coordinates::align_corners && stretch.output > 1 ? 1 : 0;
  const float step = static_cast<float>(stretch.input - spare) / static_cast<float>(stretch.output - spare);
  return (coordinates == Coordinates::tf_nearest ? at + 0.5F : at) * step;
}

float rounded(Rounding rounding, float position) {
  if (rounding == Rounding::half_down) return std::ceil(position - 0.5F);
  if (rounding == Rounding::half_up) return std::round(position);  // A negative one is clamped either way.
  return rounding == Rounding::down ? std::floor(position) : std::ceil(position);
}

ResizedAxis taps_of(const Stretch& stretch, const ResizeModes& modes) {
  const bool nearest = modes.filter == Filter::nearest;
  const double narrowing = modes.antialias ? std::min(stretch.scale, 1.0F) : 1;
  const auto radius = static_cast<Index>(std::ceil((modes.filter == Filter::cubic ? 2 : 1) / narrowing));
  ResizedAxis result{stretch.axis, stretch.output, nearest ? 1 : 2 * radius};
  require_support(result.taps <= max_loop_steps, "it shrinks an axis too much");
  require_support(stretch.output * result.taps <= max_resize_taps, "resizing an axis from ", stretch.input, " to ",
                  stretch.output, " is past the limit of ", max_resize_taps, " taps");
  require_exact_positions(stretch.input);
  for (Index at = 0; at < stretch.output; ++at) {
    const auto position_of = modes.multiplies_by_step ? stepped_position : source_position;
    float position = position_of(modes.coordinates, stretch, static_cast<float>(at));
    const bool outside =
        modes.coordinates == Coordinates::crop && !(position >= 0 && position <= static_cast<float>(stretch.input - 1));
    result.outside.push_back(outside ? 1 : 0);
    if (outside) position = 0;
    const Index first = nearest ? static_cast<Index>(rounded(modes.rounding, position))
                                : static_cast<Index>(std::floor(position)) - radius + 1;
    std::vector<double> weights;
    for (Index source = first; source < first + result.taps; ++source) {
      const double distance = std::abs(static_cast<double>(source) - position) * narrowing;
      result.positions.push_back(std::clamp<Index>(source, 0, stretch.input - 1));
      const bool excluded = modes.excludes_outside && result.positions.back() != source;
      const double weight =
          modes.filter == Filter::cubic ? cubic_weight(distance, modes.cubic_a) : std::max(1 - distance, 0.0);
      weights.push_back(nearest ? 1 : excluded ? 0 : weight);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double weight : weights) result.weights.push_back(static_cast<float>(weight / total));
  }
  return result;
}

}  // namespace

double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

void check_resize_attributes(const graph::Attributes& attributes) { static_cast<void>(ResizeModes(attributes)); }

Shape resized_shape(const Call& call) {
  Shape shape = call.shape();
  for (const Stretch& stretch : stretches_of(call, ResizeModes(call.attributes))) shape[stretch.axis] = stretch.output;
  return shape;
}

std::vector<ResizedAxis> resized_axes(const Call& call) {
  const ResizeModes modes(call.attributes);
  std::vector<ResizedAxis> axes;
  for (const Stretch& stretch : stretches_of(call, modes)) {
    if (stretch.scale != 1 || stretch.start != 0 || stretch.end != 1) axes.push_back(taps_of(stretch, modes));
  }
  return axes;
}

}  // namespace texelnet::layers
