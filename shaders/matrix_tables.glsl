// What the codes of a slice of outputs stand for, in one group of inputs.
vec4 zeros_of(int slice, int group) {
  @if shares_zero
  return vec4($shared_zero);
  @else
  return $zeros_at($zeros_channels(0, slice) + $zeros_row(0) + $zeros_column(group, 0));
  @end
}

vec4 scales_of(int slice, int group) {
  @if has_scales
  return $scales_at($scales_channels(0, slice) + $scales_row(0) + $scales_column(group, 0));
  @else
  return vec4(1.0);
  @end
}
