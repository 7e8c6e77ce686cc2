#include "player/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/trigonometric.hpp>

#include "core/shape.hpp"

namespace texelnet::player {
namespace {

using glm::dmat3;
using glm::dvec2;
using glm::dvec3;
using glm::dvec4;

dmat3 scale_then_shift(dvec2 scale, dvec2 shift) { return {scale.x, 0, 0, 0, scale.y, 0, shift.x, shift.y, 1}; }

// Its corner, then its size.
std::pair<dvec2, dvec2> region_of(const SourceData& source) {
  const auto [x, y, width, height] = source.region;
  if (width == 0) return {{0, 0}, {source.width, source.height}};
  return {{x, y}, {width, height}};
}

// The size of the region once it is fitted to the input.
dvec2 fitted_size(const SourceData& source, dvec2 input) {
  const auto [width, height] = turned_size(source);
  const dvec2 turned(width, height);
  dvec2 zoom = input / turned;
  if (source.fit == Fit::crop) zoom = dvec2(std::max(zoom.x, zoom.y));
  if (source.fit == Fit::letterbox) zoom = dvec2(std::min(zoom.x, zoom.y));
  return zoom * turned;
}

// Undoes the fit, the mirror and the turns about the centre, where the region is one unit wide and high.
dmat3 to_picture(const SourceData& source, dvec2 input) {
  const auto [corner, size] = region_of(source);
  const dvec2 unit = dvec2(source.mirror ? -1 : 1, 1) / fitted_size(source, input);
  dmat3 matrix = scale_then_shift(unit, -unit * input / 2.0);
  const dmat3 turn_back(0, -1, 0, 1, 0, 0, 0, 0, 1);
  for (int i = 0; i < source.quarter_turns; ++i) matrix = turn_back * matrix;
  const double cosine = std::cos(glm::radians(source.further_degrees));
  const double sine = std::sin(glm::radians(source.further_degrees));
  const dvec2 centre = corner + size / 2.0;
  return dmat3(cosine, -sine, 0, sine, cosine, 0, centre.x, centre.y, 1) * scale_then_shift(size, {0, 0}) * matrix;
}

// The matrix of an external texture expects the origin at the bottom left.
dmat3 to_texture(const SourceData& source) {
  const bool external = source.kind == SourceData::Kind::external_texture;
  dmat3 matrix = scale_then_shift(1.0 / dvec2(source.width, source.height), {0, 0});
  if (source.flip != external) matrix = scale_then_shift({1, -1}, {0, 1}) * matrix;
  const std::array<float, 16>& m = source.matrix;
  return external ? dmat3(m[0], m[1], 0, m[4], m[5], 0, m[12], m[13], 1) * matrix : matrix;
}

dvec4 row_of(const dmat3& matrix, int row) { return {matrix[0][row], matrix[1][row], matrix[2][row], 0}; }

// The shares of red, green and blue in brightness.
dvec3 luma_weights(YuvColors colors) {
  if (colors == YuvColors::bt709_full || colors == YuvColors::bt709_limited) return {0.2126, 0.7152, 0.0722};
  if (colors == YuvColors::bt2020_full || colors == YuvColors::bt2020_limited) return {0.2627, 0.6780, 0.0593};
  return {0.299, 0.587, 0.114};
}

// Red, green and blue, each as weights of (y, u, v, 1).
std::array<dvec4, 3> yuv_to_rgb(YuvColors colors) {
  const bool full =
      colors == YuvColors::bt601_full || colors == YuvColors::bt709_full || colors == YuvColors::bt2020_full;
  const dvec3 weights = luma_weights(colors);
  const dvec4 y = full ? dvec4(1, 0, 0, 0) : dvec4(255, 0, 0, -16) / 219.0;
  const double chroma_range = full ? 255 : 224;
  const dvec4 blue = y + 2 * (1 - weights.z) * dvec4(0, 255, 0, -128) / chroma_range;
  const dvec4 red = y + 2 * (1 - weights.x) * dvec4(0, 0, 255, -128) / chroma_range;
  return {red, (y - weights.x * red - weights.z * blue) / weights.y, blue};
}

// The input's channels, each as weights of (red, green, blue, 1). The fourth is the scale of alpha.
std::array<dvec4, 4> to_channels(const SourceData& source, int channels, const PictureValues& values) {
  std::array<dvec4, 4> rows{};
  for (int i = 0; i < 3; ++i) {
    dvec4& row = rows.at(i);
    row[source.bgr ? 2 - i : i] = 1;
    if (channels == 1) row = dvec4(luma_weights(YuvColors::bt601_full), 0);
    row.w = -values.colors.mean.at(i);
    row /= values.colors.deviation.at(i);
  }
  rows[3].w = values.opaque;
  return rows;
}

}  // namespace

std::array<double, 2> turned_size(const SourceData& source) {
  const dvec2 size = region_of(source).second;
  return source.quarter_turns % 2 == 0 ? std::array{size.x, size.y} : std::array{size.y, size.x};
}

std::array<float, 6> input_to_picture(const SourceData& source, int width, int height) {
  const glm::mat3 m(to_picture(source, {width, height}));
  return {m[0][0], m[1][0], m[2][0], m[0][1], m[1][1], m[2][1]};
}

std::array<float, 60> source_uniforms(const SourceData& source, const PictureAxes& input,
                                      const PictureValues& input_values, bool is_grey, const Extent& room) {
  const dmat3 picture = to_picture(source, {input.width, input.height});
  const dvec2 size(source.width, source.height);
  const dmat3 texture = scale_then_shift(size / dvec2(room.width, room.height), {0, 0}) * to_texture(source);
  const auto [corner, extent] = region_of(source);

  // A slanted region has no upright bounds in the picture, so it is cut off in the input.
  const bool is_slanted = source.further_degrees != 0;
  const dvec2 whole(input.width, input.height);
  const dvec2 shown = is_slanted ? fitted_size(source, whole) : whole;
  const dvec4 window((whole - shown) / 2.0, (whole + shown) / 2.0);
  const dvec4 bounds = is_slanted ? dvec4(0, 0, size) : dvec4(glm::max(corner, 0.0), glm::min(corner + extent, size));
  const dvec4 background(source.background[0], source.background[1], source.background[2], 1);
  const std::array<dvec4, 3> rgb = yuv_to_rgb(source.yuv_colors);
  const std::array<dvec4, 4> channels = to_channels(source, input.channels, input_values);
  std::array<float, 60> values{};
  std::size_t next = 0;
  for (const dvec4& row :
       {row_of(picture, 0), row_of(picture, 1), row_of(texture, 0), row_of(texture, 1), dvec4(size, is_grey ? 1 : 0, 0),
        bounds, background, rgb[0], rgb[1], rgb[2], channels[0], channels[1], channels[2], channels[3], window}) {
    for (int i = 0; i < 4; ++i) values.at(next++) = static_cast<float>(row[i]);
  }
  return values;
}

std::array<float, 8> target_uniforms(const TargetData& target, const PictureAxes& output) {
  glm::vec2 scale = glm::vec2(output.width, output.height) / glm::vec2(target.width, target.height);
  glm::vec2 offset = -scale * glm::vec2(target.x, target.y);
  // A window's first row is at the bottom.
  if (target.flip != (target.kind == TargetData::Kind::framebuffer)) {
    scale.y = -scale.y;
    offset.y = static_cast<float>(output.height) - offset.y;
  }
  return {scale.x,
          scale.y,
          offset.x,
          offset.y,
          target.scale,
          target.bias,
          static_cast<float>(std::max(target.channel, 0)),
          target.blend ? 1.0F : 0.0F};
}

}  // namespace texelnet::player
