#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "player/ends.hpp"
#include "player/geometry.hpp"

namespace texelnet {
namespace {

using player::SourceData;

// Deviations for colours are at most about 1, and those for bytes at least about 50.
constexpr float least_byte_deviation = 16;

void require_picture_size(int width, int height) {
  require(width > 0 && height > 0, "a picture cannot be ", width, " by ", height, " pixels");
}

player::Plane plane_of(const std::uint8_t* pixels, int width, int height, int channels, int row_stride,
                       int pixel_stride) {
  require(pixels != nullptr, "the picture's pixels are null");
  require_picture_size(width, height);
  require(pixel_stride >= channels, "the pixel stride must be at least ", channels, ", not ", pixel_stride);
  const std::int64_t row = std::int64_t{width - 1} * pixel_stride + channels;
  require(row_stride == 0 || row_stride >= row, "a row takes ", row, " bytes, but the row stride is ", row_stride);
  const std::size_t step = pixel_stride;
  return {pixels, width, height, channels, row_stride != 0 ? row_stride : width * step, step};
}

void set_picture(SourceData& data, SourceData::Kind kind, int width, int height, unsigned texture = 0) {
  require_picture_size(width, height);
  data.kind = kind;
  data.tensor = Tensor();
  data.kept = nullptr;
  data.texture = texture;
  data.width = width;
  data.height = height;
}

bool all_finite(std::span<const float> numbers) {
  return std::all_of(numbers.begin(), numbers.end(), [](float number) { return std::isfinite(number); });
}

}  // namespace

Source::Source() : data_(std::make_unique<SourceData>()) {}
Source::~Source() = default;
Source::Source(const Source& other) : data_(std::make_unique<SourceData>(*other.data_)) {}

Source& Source::operator=(const Source& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

Source& Source::tensor(Tensor tensor) {
  data_->kind = SourceData::Kind::tensor;
  data_->tensor = std::move(tensor);
  data_->kept = nullptr;
  return *this;
}

Source& Source::texture(unsigned name, int width, int height) {
  require(name != 0, "0 is not the name of a texture");
  set_picture(*data_, SourceData::Kind::texture, width, height, name);
  return *this;
}

Source& Source::external_texture(unsigned name, int width, int height, const std::array<float, 16>& matrix) {
  require(name != 0, "0 is not the name of a texture");
  require(all_finite(matrix), "the texture's matrix must be finite");
  set_picture(*data_, SourceData::Kind::external_texture, width, height, name);
  data_->matrix = matrix;
  return *this;
}

Source& Source::rgb(const std::uint8_t* pixels, int width, int height, int row_stride) {
  data_->all_planes = {plane_of(pixels, width, height, 3, row_stride, 3)};
  set_picture(*data_, SourceData::Kind::pixels, width, height);
  return *this;
}

Source& Source::rgba(const std::uint8_t* pixels, int width, int height, int row_stride) {
  data_->all_planes = {plane_of(pixels, width, height, 4, row_stride, 4)};
  set_picture(*data_, SourceData::Kind::pixels, width, height);
  return *this;
}

Source& Source::yuv420(const std::uint8_t* y, const std::uint8_t* u, const std::uint8_t* v, int width, int height,
                       int y_row_stride, int chroma_row_stride, int chroma_pixel_stride) {
  const auto chroma = [&](const std::uint8_t* pixels) {
    return plane_of(pixels, width - width / 2, height - height / 2, 1, chroma_row_stride, chroma_pixel_stride);
  };
  data_->all_planes = {plane_of(y, width, height, 1, y_row_stride, 1), chroma(u), chroma(v)};
  set_picture(*data_, SourceData::Kind::yuv, width, height);
  return *this;
}

Source& Source::yuv_colors(YuvColors colors) {
  data_->yuv_colors = colors;
  return *this;
}

Source& Source::flip(bool flip) {
  data_->flip = flip;
  return *this;
}

Source& Source::region(float x, float y, float width, float height) {
  const std::array region{x, y, width, height};
  require(all_finite(region) && ((width > 0 && height > 0) || (width == 0 && height == 0)), "a region cannot be ",
          width, " by ", height, " pixels at (", x, ", ", y, ")");
  data_->region = region;
  return *this;
}

Source& Source::rotate(double degrees) {
  require(std::isfinite(degrees), "a rotation must be finite");
  const double within_circle = std::fmod(degrees, 360);
  data_->further_degrees = std::remainder(within_circle, 90);
  data_->quarter_turns = static_cast<int>(std::lround((within_circle - data_->further_degrees) / 90) + 4) % 4;
  return *this;
}

Source& Source::name(const std::string& input) {
  data_->input = input;
  return *this;
}

Source& Source::antialias(bool antialias) {
  data_->antialias = antialias;
  return *this;
}

Source& Source::mirror(bool mirror) {
  data_->mirror = mirror;
  return *this;
}

Source& Source::fit(Fit fit) {
  data_->fit = fit;
  return *this;
}

Source& Source::size(int width, int height) {
  if (width != 0 || height != 0) require_picture_size(width, height);
  data_->input_width = width;
  data_->input_height = height;
  return *this;
}

Source& Source::background(const std::array<float, 3>& color) {
  require(all_finite(color), "the background must be finite");
  data_->background = color;
  return *this;
}

Source& Source::bgr(bool bgr) {
  data_->bgr = bgr;
  return *this;
}

Source& Source::normalize(const std::array<float, 3>& mean, const std::array<float, 3>& deviation) {
  require(all_finite(mean) && all_finite(deviation), "a mean and a deviation must be finite");
  require(std::count(deviation.begin(), deviation.end(), 0.0F) == 0, "a deviation cannot be 0");
  for (std::size_t c = 0; c < 3; ++c) {
    require(std::abs(mean.at(c)) <= 1 && std::abs(deviation.at(c)) < least_byte_deviation, "a mean of ", mean.at(c),
            " with a deviation of ", deviation.at(c),
            " is on the scale of bytes, but colours run from 0 to 1: divide both by 255");
  }
  data_->normalization = Normalization{mean, deviation};
  return *this;
}

Source& Source::clear_normalization() {
  data_->normalization.reset();
  return *this;
}

std::array<float, 6> Source::transform(int input_width, int input_height) const {
  require(data_->is_texture() || !data_->planes().empty(), "the source has no picture");
  require_picture_size(input_width, input_height);
  return player::input_to_picture(*data_, input_width, input_height);
}

}  // namespace texelnet
