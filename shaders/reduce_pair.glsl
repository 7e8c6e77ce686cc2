// The state of a reduction that gives two statistics. For moments its columns are the mean, the sum of the squared
// deviations, and the count. For a softmax the first is the largest element, and the last the sum of the exponentials.

mat3x4 tn_compute_state(vec4 value, bvec4 exists) {
  @if is_moments
  const float identity = 0.0;
  @else
  float identity = tn_with_exact_math($identity);  // A masked score is minus infinity.
  @end
  return mat3x4(tn_select(exists, value, vec4(identity)), vec4(0.0), vec4(exists));
}

mat3x4 tn_compute_merged(mat3x4 a, mat3x4 b) {
  @if is_moments
  // Welford's rule, in which nothing cancels.
  vec4 gap = b[0] - a[0];
  vec4 count = a[2] + b[2];
  vec4 move = gap * (b[2] / max(count, 1.0));
  return mat3x4(a[0] + move, a[1] + b[1] + a[2] * move * gap, count);
  @else
  vec4 largest = max(a[0], b[0]);
  return mat3x4(largest, vec4(0.0), a[2] * exp(a[0] - largest) + b[2] * exp(b[0] - largest));
  @end
}

// The first or the second. If they lie along the channels, one slice has both.
vec4 tn_compute_statistic(mat3x4 total, int which) {
  @if across_channels
  total = tn_compute_merged(total, mat3x4(total[0].zwxy, total[1].zwxy, total[2].zwxy));
  total = tn_compute_merged(total, mat3x4(total[0].yxwz, total[1].yxwz, total[2].yxwz));
  @end
  @if is_moments
  vec4 second = total[1] / total[2];
  @else
  vec4 second = total[2];
  @end
  @if pairs_channels
  return vec4(total[0].x, second.x, 0.0, 0.0);
  @else
  return which == 0 ? total[0] : second;
  @end
}
