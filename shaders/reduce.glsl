// One stage of a reduction: combines a window of the input. Here c counts slices.
vec4 combine(vec4 a, vec4 b) { return $combined; }

vec4 tn_compute_slice(int n, int c, int y, int x) {
  vec4 identity = vec4($identity);
  vec4 total = identity;
  for (int i = 0; i < $steps; ++i) {
    bool inside = true;
    @for a in rank
    int at$a = $position[a] * $window[a] + $in_window[a];
    @if overshoots[a]
    inside = inside && at$a < $size[a];
    @end
    @end
    vec4 value = $fetch($arguments);
    @if across_channels
    value = tn_select(tn_channels_inside(at$channel_axis, $channels), value, identity);
    @end
    total = combine(total, inside ? value : identity);
  }
  @if across_channels && is_last
  total = combine(total, total.zwxy);
  total = combine(total, total.yxwz);
  @end
  return total;
}
