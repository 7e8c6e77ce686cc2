#include <algorithm>

#include "handles.hpp"

namespace c = texelnet::c;

namespace {

texelnet::Source& source_of(texelnet_source* handle) { return c::not_null(handle, "the source")->source; }

template <std::size_t count>
std::array<float, count> floats_of(const float* first, const char* name) {
  std::array<float, count> numbers{};
  std::copy_n(c::not_null(first, name), count, numbers.begin());
  return numbers;
}

}  // namespace

texelnet_status texelnet_source_create(texelnet_source** source) {
  return c::create(source, [&] { return new texelnet_source; });
}

texelnet_status texelnet_source_tensor(texelnet_source* source, const texelnet_tensor* tensor) {
  return c::guarded([&] { source_of(source).tensor(c::not_null(tensor, "the tensor")->tensor); });
}

texelnet_status texelnet_source_read(const texelnet_source* source, texelnet_tensor** value) {
  return c::create(value, [&] { return new texelnet_tensor(c::not_null(source, "the source")->source.read()); });
}

texelnet_status texelnet_source_texture(texelnet_source* source, uint32_t name, int width, int height) {
  return c::guarded([&] { source_of(source).texture(name, width, height); });
}

texelnet_status texelnet_source_external_texture(texelnet_source* source, uint32_t name, int width, int height,
                                                 const float* matrix) {
  return c::guarded(
      [&] { source_of(source).external_texture(name, width, height, floats_of<16>(matrix, "the matrix")); });
}

texelnet_status texelnet_source_rgb(texelnet_source* source, const uint8_t* pixels, int width, int height,
                                    int row_stride) {
  return c::guarded([&] { source_of(source).rgb(pixels, width, height, row_stride); });
}

texelnet_status texelnet_source_rgba(texelnet_source* source, const uint8_t* pixels, int width, int height,
                                     int row_stride) {
  return c::guarded([&] { source_of(source).rgba(pixels, width, height, row_stride); });
}

texelnet_status texelnet_source_yuv420(texelnet_source* source, const uint8_t* y, const uint8_t* u, const uint8_t* v,
                                       int width, int height, int y_row_stride, int chroma_row_stride,
                                       int chroma_pixel_stride) {
  return c::guarded(
      [&] { source_of(source).yuv420(y, u, v, width, height, y_row_stride, chroma_row_stride, chroma_pixel_stride); });
}

texelnet_status texelnet_source_yuv_colors(texelnet_source* source, int32_t colors) {
  return c::guarded(
      [&] { source_of(source).yuv_colors(c::enumerator(colors, texelnet::YuvColors::bt2020_limited, "the colours")); });
}

texelnet_status texelnet_source_flip(texelnet_source* source, int flip) {
  return c::guarded([&] { source_of(source).flip(flip != 0); });
}

texelnet_status texelnet_source_region(texelnet_source* source, float x, float y, float width, float height) {
  return c::guarded([&] { source_of(source).region(x, y, width, height); });
}

texelnet_status texelnet_source_rotate(texelnet_source* source, float degrees) {
  return c::guarded([&] { source_of(source).rotate(degrees); });
}

texelnet_status texelnet_source_size(texelnet_source* source, int width, int height) {
  return c::guarded([&] { source_of(source).size(width, height); });
}

texelnet_status texelnet_source_name(texelnet_source* source, const char* input) {
  return c::guarded([&] { source_of(source).name(c::not_null(input, "the input's name")); });
}

texelnet_status texelnet_source_antialias(texelnet_source* source, int antialias) {
  return c::guarded([&] { source_of(source).antialias(antialias != 0); });
}

texelnet_status texelnet_source_mirror(texelnet_source* source, int mirror) {
  return c::guarded([&] { source_of(source).mirror(mirror != 0); });
}

texelnet_status texelnet_source_fit(texelnet_source* source, int32_t fit) {
  return c::guarded([&] { source_of(source).fit(c::enumerator(fit, texelnet::Fit::letterbox, "the fit")); });
}

texelnet_status texelnet_source_background(texelnet_source* source, float red, float green, float blue) {
  return c::guarded([&] { source_of(source).background({red, green, blue}); });
}

texelnet_status texelnet_source_bgr(texelnet_source* source, int bgr) {
  return c::guarded([&] { source_of(source).bgr(bgr != 0); });
}

texelnet_status texelnet_source_normalize(texelnet_source* source, const float* mean, const float* deviation) {
  return c::guarded(
      [&] { source_of(source).normalize(floats_of<3>(mean, "the mean"), floats_of<3>(deviation, "the deviation")); });
}

texelnet_status texelnet_source_clear_normalization(texelnet_source* source) {
  return c::guarded([&] { source_of(source).clear_normalization(); });
}

texelnet_status texelnet_source_transform(const texelnet_source* source, int input_width, int input_height,
                                          float* transform) {
  return c::guarded([&] {
    const std::array<float, 6> numbers = c::not_null(source, "the source")->source.transform(input_width, input_height);
    std::copy(numbers.begin(), numbers.end(), c::not_null(transform, "the place for the transform"));
  });
}

void texelnet_source_destroy(texelnet_source* source) { delete source; }
