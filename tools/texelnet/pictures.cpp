#include "pictures.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "tensors.hpp"

#include "engine_flags.hpp"

namespace texelnet::program {
namespace {

// Deviations for colours from 0 to 1 are at most about 1, and those for bytes at least about 50.
constexpr float least_byte_deviation = 16;

// Where a picture lies in a shape of three axes, or of four with the batch.
struct PictureAxes {
  std::size_t channel;
  std::size_t row;
  std::size_t column;

  std::int64_t offset(const Shape& shape, std::int64_t c, std::int64_t pixel) const {
    return channel < row ? c * shape[row] * shape[column] + pixel : pixel * shape[channel] + c;
  }
};

std::optional<PictureAxes> find_picture_axes(const Shape& shape, Layout layout) {
  if (shape.size() != 3 && (shape.size() != 4 || shape[0] > 1)) return std::nullopt;
  const std::size_t first = shape.size() - 3;
  const PictureAxes planar{first, first + 1, first + 2};
  const PictureAxes interleaved{first + 2, first, first + 1};
  for (const std::int64_t channels : {std::int64_t{3}, std::int64_t{1}, any_size}) {
    if (layout != Layout::nhwc && shape[planar.channel] == channels) return planar;
    if (layout != Layout::nchw && shape[interleaved.channel] == channels) return interleaved;
  }
  return std::nullopt;
}

float for_channel(const std::vector<float>& values, std::int64_t channel, float fallback) {
  return values.empty() ? fallback : values[values.size() == 1 ? 0 : channel];
}

// Both conventions are common, and the numbers tell which is meant: 0.485 and 0.229, or 123.7 and 58.4.
float white_level(DataType type, const PictureFlags& flags) {
  if (!is_real(type) || flags.from_metadata) return 255;
  const auto any = [](const std::vector<float>& numbers, auto test) {
    return std::any_of(numbers.begin(), numbers.end(), test);
  };
  const auto all_are = [&](const std::vector<float>& numbers, float value) {
    return !numbers.empty() && !any(numbers, [=](float number) { return number != value; });
  };
  if (all_are(flags.mean, 0) && all_are(flags.deviation, 1)) {
    throw std::runtime_error(
        "--mean 0 --std 1 can mean either range. For pixels from 0 to 1 give --std 255, and for 0 to 255 give "
        "--std 1, each with no --mean");
  }
  const bool has_byte_mean = any(flags.mean, [](float mean) { return mean > 1; });
  const bool has_fraction_mean = !has_byte_mean && any(flags.mean, [](float mean) { return mean > 0; });
  if ((has_byte_mean && any(flags.deviation, [](float deviation) { return deviation < 1; })) ||
      (has_fraction_mean && any(flags.deviation, [](float deviation) { return deviation >= least_byte_deviation; }))) {
    throw std::runtime_error(
        "--mean and --std are on different scales. Give both for pixels from 0 to 1, as in --mean 0.5 --std 0.5, or "
        "both for 0 to 255, as in --mean 127.5 --std 127.5");
  }
  const bool has_byte_deviation = any(flags.deviation, [](float deviation) { return deviation >= 1; });
  return has_byte_mean || (has_byte_deviation && !has_fraction_mean) ? 255 : 1;
}

float channel_value(const std::uint8_t* rgb, std::int64_t channel, std::int64_t channels, bool bgr) {
  if (channels == 3) return rgb[bgr ? 2 - channel : channel];
  return std::round(static_cast<float>(299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / 1000);
}

void quantise(std::vector<float>& values, const Quantisation& steps, DataType type) {
  const float limit = type == DataType::int8 ? 128 : 32768;
  for (float& value : values) value = std::clamp(std::round(value / steps.scale) + steps.zero_point, -limit, limit - 1);
}

// A cast to the input's type would wrap the values around, or leave only a few levels.
void require_integer_levels(const std::vector<float>& values, const TensorInfo& input, const PictureFlags& flags) {
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const Tensor ends({2}, {*lowest, *highest});
  const Tensor kept = ends.cast(input.type).cast(DataType::float32);
  const auto is_coarse = [&](float deviation) { return deviation > 32 && input.type != DataType::boolean; };
  if (std::equal(ends.floats().begin(), ends.floats().end(), kept.floats().begin()) &&
      std::none_of(flags.deviation.begin(), flags.deviation.end(), is_coarse)) {
    return;
  }
  throw std::runtime_error("the picture's values do not fit the " + to_string(input.type) + " input " +
                           in_quotes(input.name) +
                           ". Pixels run from 0 to 255 before --mean and --std, so uint8 needs neither, and int8 needs "
                           "--mean 128");
}

struct Range {
  float black;
  float white;
};

// The first of the usual ranges that holds nearly all the values, or else their own.
Range guess_range(std::span<const float> values) {
  Range own{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  for (float value : values) {
    if (std::isfinite(value)) own = {std::min(own.black, value), std::max(own.white, value)};
  }
  for (const Range usual : {Range{0, 1}, Range{-1, 1}, Range{0, 255}}) {
    const float slack = (usual.white - usual.black) / 10;
    const auto inside = std::count_if(values.begin(), values.end(), [&](float value) {
      return value >= usual.black - slack && value <= usual.white + slack;
    });
    const bool too_dark = usual.white > 1 && own.white < slack;
    if (static_cast<double>(inside) >= 0.9 * static_cast<double>(values.size()) && !too_dark) return usual;
  }
  return own;
}

}  // namespace

Tensor picture_to_tensor(const picture::Picture& picture, const TensorInfo& input, const PictureFlags& flags) {
  const std::optional<PictureAxes> axes = find_picture_axes(input.shape, flags.layout);
  if (!axes) {
    throw std::runtime_error("the input " + in_quotes(input.name) + " has shape " + to_string(input.shape) +
                             ", which is not one picture of 1 or 3 channels: give a .npy file");
  }
  Shape shape = input.shape;
  if (shape.size() == 4) shape[0] = 1;
  if (shape[axes->channel] == any_size) shape[axes->channel] = 3;
  if (shape[axes->row] == any_size) shape[axes->row] = picture.height;
  if (shape[axes->column] == any_size) shape[axes->column] = picture.width;
  const std::int64_t channels = shape[axes->channel];
  if (static_cast<std::int64_t>(std::max(flags.mean.size(), flags.deviation.size())) > channels) {
    throw std::runtime_error("the input " + in_quotes(input.name) +
                             " is grey, so --mean and --std take one number each");
  }
  if (shape[axes->row] > picture::max_pixels / shape[axes->column]) {
    throw std::runtime_error("the input " + in_quotes(input.name) + " is too big for a picture: " + to_string(shape));
  }

  const picture::Picture sized =
      picture::resize(picture, static_cast<int>(shape[axes->column]), static_cast<int>(shape[axes->row]));
  const std::int64_t pixels = shape[axes->row] * shape[axes->column];
  const float divisor = 255 / white_level(input.type, flags);
  std::vector<float> values(pixels * channels);
  for (std::int64_t c = 0; c < channels; ++c) {
    const float mean = for_channel(flags.mean, c, 0);
    const float deviation = for_channel(flags.deviation, c, 1);
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
      const float value = channel_value(&sized.rgb[3 * pixel], c, channels, flags.bgr) / divisor;
      values[axes->offset(shape, c, pixel)] = (value - mean) / deviation;
    }
  }
  if (is_real(input.type)) return {std::move(shape), std::move(values)};
  if (flags.from_metadata) {
    quantise(values, *flags.from_metadata, input.type);
  } else {
    // Halves go down, so that --mean 127.5 gives -128 to 127.
    for (float& value : values) value = std::ceil(value - 0.5F);
    require_integer_levels(values, input, flags);
  }
  return {std::move(shape), std::move(values)};
}

std::optional<picture::Picture> tensor_to_picture(const Tensor& tensor, const PictureFlags& flags) {
  const Shape& shape = tensor.shape();
  const std::optional<PictureAxes> axes = find_picture_axes(shape, Layout::any);
  if (!axes || tensor.size() == 0) return std::nullopt;
  // A detector's table, such as 1x3549x85, is far longer than it is wide.
  const auto [narrow, wide] = std::minmax(shape[axes->row], shape[axes->column]);
  const std::int64_t pixels = narrow * wide;
  if (narrow < 8 || (shape.size() == 3 && wide > 4 * narrow) || pixels > picture::max_pixels) return std::nullopt;

  const Tensor real = tensor.cast(DataType::float32);
  const std::span<const float> values = real.floats();
  const Range range = guess_range(values);
  std::vector<float> planes(3 * pixels);
  for (std::int64_t c = 0; c < 3; ++c) {
    const std::int64_t source = shape[axes->channel] == 1 ? 0 : flags.bgr ? 2 - c : c;
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
      const float value = values[axes->offset(shape, source, pixel)];
      planes[c * pixels + pixel] = (value - range.black) / (range.white - range.black);
    }
  }
  return picture::from_planes(planes, static_cast<int>(shape[axes->column]), static_cast<int>(shape[axes->row]));
}

}  // namespace texelnet::program
