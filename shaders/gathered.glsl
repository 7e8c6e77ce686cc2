// A slice from elements. Those past `channels` are spare, or the same as the first.
vec4 $name(int n, int s, int y, int x) {
  vec4 slice = vec4($source(n, 4 * s, y, x));
  @for i in channels - 1
  slice[$(i + 1)] = $source(n, 4 * s + $(i + 1), y, x);
  @end
  return slice;
}
