// One stage of a reduction: combines a window of the input. Here c counts slices.

@if is_plain
vec4 tn_compute_merged(vec4 a, vec4 b) { return $combined; }
vec4 tn_compute_state(vec4 value, bvec4 exists) { return tn_select(exists, value, vec4($identity)); }
@else
#include "reduce_pair.glsl"
@end

vec4 tn_compute_slice(int n, int c, int y, int x) {
  @for a in rank
  int start$a = $start[a];
  int at$a = start$a;
  @end
  @if is_moments
  // Going by the differences from the first element keeps the mean of a constant, or of large values, exact.
  vec4 first = $fetch($arguments);
  @if across_channels
  first = tn_select(tn_channels_inside(0, $channels), first, vec4(0.0));
  @end
  @end

  $State total = tn_compute_state(vec4(0.0), bvec4(false));
  for (int i = 0; i < $turns; ++i) {
    @for a in rank
    at$a = start$a + $offset[a] * $(1 + (a == fast_axis) * (in_turn - 1));
    @end
    @for step in in_turn
    {
      bool inside = true;
      @for a in rank
      @if overshoots[a]
      inside = inside && at$a < $end[a];
      @end
      @end
      vec4 value = $fetch($arguments);
      @if is_moments
      value -= first;
      @end
      @if across_channels
      bvec4 exists = tn_channels_inside(at$channel_axis, inside ? $channels : 0);
      @else
      bvec4 exists = bvec4(inside);
      @end
      total = tn_compute_merged(total, tn_compute_state(value, exists));
      ++at$fast_axis;
    }
    @end
  }

  @if is_plain
  @if across_channels && is_last
  total = tn_compute_merged(total, total.zwxy);
  total = tn_compute_merged(total, total.yxwz);
  @end
  return total;
  @else
  @if is_moments
  total[0] += first;
  @end
  return tn_compute_statistic(total, $which);
  @end
}
