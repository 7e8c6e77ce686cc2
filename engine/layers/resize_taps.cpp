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

// What a call asks of one axis.
struct AxisRequest {
  Stretch at_sizes(Index from, Index to) const {
    if (scale == 0)
      return {axis, from, to, static_cast<float>(to) / static_cast<float>(from), static_cast<float>(to), start, end};
    return {axis, from, to, scale, scale * static_cast<float>(from), start, end};
  }

  int axis;
  Size input;
  Size output;
  float scale;  // 0 if it follows from the sizes.
  float start;
  float end;
};

// Whole factors and halvings stay exact arithmetic, which later layers can see through.
Size scaled_size(const Size& input, float scale) {
  if (!input.is_open()) return scaled(input, scale);
  if (scale == std::floor(scale)) return input * static_cast<Index>(scale);
  int exponent = 0;
  return std::frexp(scale, &exponent) == 0.5F && exponent > -16 ? input / (Index{1} << (1 - exponent))
                                                                : scaled(input, scale);
}

void keep_aspect(std::vector<AxisRequest>& requests, Aspect aspect) {
  std::vector<float> scales;
  scales.reserve(requests.size());
  for (const AxisRequest& request : requests)
    scales.push_back(request.at_sizes(request.input.fixed(), request.output.fixed()).scale);
  const auto ends = std::minmax_element(scales.begin(), scales.end());
  for (AxisRequest& request : requests) {
    request.scale = *(aspect == Aspect::not_larger ? ends.first : ends.second);
    request.output = std::llround(request.scale * static_cast<float>(request.input.fixed()));
  }
}

std::vector<AxisRequest> requests_of(const Call& call, const ResizeModes& modes) {
  const std::vector<int> axes = call.attributes.has("axes")
                                    ? resolve_axes(call.attributes.integers("axes"), call.rank())
                                    : axes_from(0, call.rank());
  const std::vector<float> region = call.floats(1);
  const std::vector<float> scales = call.floats(2);
  const Sizes sizes = call.numbers(3);
  require((sizes.empty() ? scales.size() : sizes.size()) == axes.size(), "it needs ", axes.size(), " scales or sizes");
  const bool crops = modes.coordinates == Coordinates::crop && !region.empty();
  require(!crops || region.size() == 2 * axes.size(), "its region needs ", 2 * axes.size(), " numbers");

  std::vector<AxisRequest> requests;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    AxisRequest request{axes[i],
                        call.sizes()[axes[i]],
                        sizes.empty() ? 0 : sizes[i],
                        sizes.empty() ? scales[i] : 0,
                        crops ? region[i] : 0,
                        crops ? region[axes.size() + i] : 1};
    const Stretch usual = request.at_sizes(request.input.usual(), request.output.usual());
    require(usual.scale > 0 && request.input > 0 && usual.length < max_elements, "it cannot scale an axis of ",
            usual.input, " by ", usual.scale);
    if (sizes.empty()) request.output = scaled_size(request.input, request.scale);
    requests.push_back(request);
  }
  if (!sizes.empty() && modes.aspect != Aspect::stretch) keep_aspect(requests, modes.aspect);
  return requests;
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

Sizes resized_shape(const Call& call) {
  Sizes shape = call.sizes();
  for (const AxisRequest& request : requests_of(call, ResizeModes(call.attributes)))
    shape[request.axis] = request.output;
  return shape;
}

std::vector<AxisResizing> resized_axes(const Call& call) {
  const ResizeModes modes(call.attributes);
  std::vector<AxisResizing> axes;
  for (const AxisRequest& request : requests_of(call, modes)) {
    const auto& [axis, input, output, scale, start, end] = request;
    // A batch or channels that come from another tensor's shape are as good as never resized.
    const bool is_same =
        axis < 2 && call.rank() > 2 && output.usual() == input.usual() ? output == input : surely_equal(output, input);
    if ((scale == 0 ? is_same : scale == 1) && start == 0 && end == 1) continue;
    // The width of such a filter is part of the shader.
    if (modes.antialias && scale == 0) Sizes{input, output}.fixed();
    const bool crops = modes.coordinates == Coordinates::crop;
    const bool has_whole_factor = surely_equal(output, input * (output.usual() / input.usual()));
    const auto at_sizes = [request, modes](Index from, Index to) { return taps_of(request.at_sizes(from, to), modes); };
    axes.push_back(
        {axis, input, output, at_sizes(input.usual(), output.usual()).taps, crops,
         has_whole_factor && !crops && modes.coordinates != Coordinates::align_corners && scale == std::floor(scale),
         at_sizes});
  }
  return axes;
}

}  // namespace texelnet::layers
