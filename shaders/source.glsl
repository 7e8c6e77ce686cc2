// Fills an input from a picture. Positions are in pixels from the top left corner.
uniform vec4 values[15];
#define to_picture mat2x4(values[0], values[1])
#define to_texture mat2x4(values[2], values[3])
#define picture_size values[4].xy
#define is_grey (values[4].z != 0.0)
#define bounds values[5]
#define background values[6]
#define yuv_to_rgb mat3x4(values[7], values[8], values[9])
#define to_channels mat4(values[10], values[11], values[12], values[13])
#define window values[14]

vec2 coordinates_of(vec2 position) { return vec4(position, 1.0, 0.0) * to_texture; }

@if external
uniform highp samplerExternalOES tn_texture0;
vec4 filtered(vec2 position) {
  return texture(tn_texture0, coordinates_of(clamp(position, vec2(0.5), picture_size - 0.5)));
}
@else
uniform sampler2D tn_texture0;
@if yuv
uniform sampler2D tn_texture1;
uniform sampler2D tn_texture2;
@end

vec4 tap(vec2 pixel) {
  vec2 at = coordinates_of(clamp(pixel, vec2(0.0), picture_size - 1.0) + 0.5);
  @if yuv
  return vec4(textureLod(tn_texture0, at, 0.0).r, textureLod(tn_texture1, at, 0.0).r,
              textureLod(tn_texture2, at, 0.0).r, 1.0);
  @else
  return textureLod(tn_texture0, at, 0.0);
  @end
}

vec4 filtered(vec2 position) {
  vec2 first = floor(position - 0.5);
  vec2 part = position - 0.5 - first;
  return mix(mix(tap(first), tap(first + vec2(1.0, 0.0)), part.x),
             mix(tap(first + vec2(0.0, 1.0)), tap(first + 1.0), part.x), part.y);
}
@end

vec2 in_picture(vec2 point) { return vec4(point, 1.0, 0.0) * to_picture; }

bool lies_outside(vec2 point, vec4 corners) {
  return any(lessThan(point, corners.xy)) || any(greaterThanEqual(point, corners.zw));
}

@if antialiases
// The mean over a pixel of the input, from samples that are at most a pixel of the picture apart.
vec4 averaged(vec2 corner) {
  vec2 pixel_size = sqrt(values[0].xy * values[0].xy + values[1].xy * values[1].xy);
  ivec2 samples = ivec2(clamp(ceil(pixel_size - 1e-3), 1.0, 64.0));
  vec4 sum = vec4(0.0);
  for (int row = 0; row < samples.y; ++row) {
    for (int column = 0; column < samples.x; ++column) {
      sum += filtered(in_picture(corner + (vec2(column, row) + 0.5) / vec2(samples)));
    }
  }
  return sum / float(samples.x * samples.y);
}
@end

vec4 channels_at(int x, int y) {
  vec2 centre = vec2(x, y) + 0.5;
  vec2 position = in_picture(centre);
  @if antialiases
  vec4 color = averaged(vec2(x, y));
  @else
  vec4 color = filtered(position);
  @end
  if (is_grey) color.rgb = color.rrr;
  @if yuv
  color.rgb = clamp(color * yuv_to_rgb, 0.0, 1.0);
  @end
  if (lies_outside(position, bounds) || lies_outside(centre, window)) color = background;
  vec4 channels = vec4(color.rgb, 1.0) * to_channels;
  channels.a *= color.a;
  @if rounds
  channels = clamp(floor(channels + 0.5), float($lowest), float($highest));
  @end
  return channels;
}

@if by_slice
vec4 tn_compute_slice(int n, int s, int y, int x) { return channels_at(x, y); }
@else
float tn_compute_element(int n, int c, int y, int x) {
  return channels_at(min($x, $last_x), min($y, $last_y))[min($channel, 3)];
}
@end
