#include "picture/picture.hpp"

#include <algorithm>

#include "picture/pixels.hpp"

namespace texelnet::picture {

Picture crop(const Picture& picture, int x, int y, int width, int height) {
  check_consistent(picture);
  if (x < 0 || y < 0 || width > picture.width - x || height > picture.height - y) {
    throw std::runtime_error("a crop of " + size_text(width, height) + " at (" + std::to_string(x) + ", " +
                             std::to_string(y) + ") does not fit in a picture of " +
                             size_text(picture.width, picture.height));
  }
  Picture result = blank_picture(width, height);
  const std::size_t row_bytes = channels * static_cast<std::size_t>(width);
  for (int row = 0; row < height; ++row) {
    std::copy_n(&picture.rgb[offset_of(picture, x, y + row)], row_bytes, &result.rgb[offset_of(result, 0, row)]);
  }
  return result;
}

std::vector<float> to_planes(const Picture& picture) {
  check_consistent(picture);
  const std::size_t pixels = picture.rgb.size() / channels;
  std::vector<float> planes(picture.rgb.size());
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      planes[channel * pixels + pixel] = static_cast<float>(picture.rgb[pixel * channels + channel]) / 255.0f;
    }
  }
  return planes;
}

Picture from_planes(std::span<const float> planes, int width, int height) {
  const std::size_t pixels = checked_pixel_count(width, height);
  if (planes.size() != channels * pixels) {
    throw std::runtime_error(std::to_string(planes.size()) + " values do not make three planes of " +
                             size_text(width, height));
  }
  Picture picture = blank_picture(width, height);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      picture.rgb[pixel * channels + channel] = to_byte(255.0f * planes[channel * pixels + pixel]);
    }
  }
  return picture;
}

}  // namespace texelnet::picture
