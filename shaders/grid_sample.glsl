#define picture_size ivec2($width, $height)

float tap_weight(float gap) {
  @if taps == 4
  return gap <= 1.0 ? (1.25 * gap - 2.25) * gap * gap + 1.0 : -0.75 * (((gap - 5.0) * gap + 8.0) * gap - 4.0);
  @else
  return 1.0 - gap * $(taps - 1).0;
  @end
}

vec4 padded_pixel(int n, int s, ivec2 at) {
  @if reflects
  // Mirrored first, since % is undefined for a negative operand.
  ivec2 period = ivec2($period_x, $period_y);
  at = max(at, -at - $(!aligns)) % period;
  at = min(at, period - $(!aligns) - at);
  @end
  ivec2 nearest = clamp(at, ivec2(0), picture_size - 1);
  vec4 value = $fetch(n, s, nearest.y, nearest.x);
  @if zeros
  value = nearest == at ? value : vec4(0.0);
  @end
  return value;
}

vec4 tn_compute_slice(int n, int s, int y, int x) {
  vec2 point = vec2($grid(n, y, x, 0), $grid(n, y, x, 1));
  vec2 position = clamp((point + 1.0) * 0.5 * vec2(picture_size - $aligns) - 0.5 * $(!aligns).0, -1e6, 1e6);
  @if taps == 1
  ivec2 first = ivec2(roundEven(position));
  @else
  ivec2 first = ivec2(floor(position)) - $(taps / 2 - 1);
  @end
  vec4 sum = vec4(0.0);
  for (int i = 0; i < $(taps * taps); ++i) {
    ivec2 at = first + ivec2(i % $taps, i / $taps);
    vec2 gap = abs(vec2(at) - position);
    sum += tap_weight(gap.x) * tap_weight(gap.y) * padded_pixel(n, s, at);
  }
  return sum;
}
