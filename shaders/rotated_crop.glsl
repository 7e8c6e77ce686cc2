// Cuts a rotated box out of a picture. Positions are in pixels from its top left corner.
#include "sine.glsl"

vec4 pixel_or_zero(int n, int s, ivec2 at) {
  ivec2 nearest = clamp(at, ivec2(0), ivec2($width, $height) - 1);
  vec4 value = $fetch($image, s, nearest.y, nearest.x);
  return nearest == at ? value : vec4(0.0);
}

vec4 between_pixels(int n, int s, vec2 position) {
  position = clamp(position - 0.5, -2.0, 1e6);
  ivec2 first = ivec2(floor(position));
  vec2 part = position - floor(position);
  return mix(mix(pixel_or_zero(n, s, first), pixel_or_zero(n, s, first + ivec2(1, 0)), part.x),
             mix(pixel_or_zero(n, s, first + ivec2(0, 1)), pixel_or_zero(n, s, first + 1), part.x), part.y);
}

vec4 tn_compute_slice(int n, int s, int y, int x) {
  vec4 box = $box(n, 0, 0, 0);
  vec4 angle = $box(n, 1, 0, 0).xxxx;
  float sine = tn_sine(angle, 0.0).x;
  float cosine = tn_sine(angle, 0.5).x;
  mat2 turn = mat2(cosine, sine, -sine, cosine);
  vec2 pixel_size = box.zw / vec2($columns, $rows);
  vec2 corner = vec2(x, y) * pixel_size - 0.5 * box.zw;
  @if most_samples == 1
  return between_pixels(n, s, box.xy + turn * (corner + 0.5 * pixel_size));
  @else
  ivec2 samples = clamp(ivec2(min(ceil(abs(pixel_size) - 1e-3), 1e6)), 1, $most_samples);
  vec4 sum = vec4(0.0);
  for (int i = 0; i < samples.x * samples.y; ++i) {
    vec2 inside = (vec2(i % samples.x, i / samples.x) + 0.5) / vec2(samples);
    sum += between_pixels(n, s, box.xy + turn * (corner + inside * pixel_size));
  }
  return sum / float(samples.x * samples.y);
  @end
}
