// Weighted sums along one axis or two. Each output has some texels in an axis's table, and a texel holds a pair of taps:
// a position, its weight, the next position and its weight.
$Value $compute(int n, int c, int y, int x) {
  @for i in rank
  int at$i = $position[i];
  @end
  @for k in axes
  int first$k = at$axis[k] * $pairs[k];
  @end
  $Value sum = $Value(0.0);
  @for k in axes
  for (int pair$k = 0; pair$k < $pairs[k]; ++pair$k) {
    vec4 taps$axis[k] = $table[k](0, 0, 0, first$k + pair$k);
  @end
    @for corner in corners
    $go_to[corner]
    sum += $weight[corner] * $fetch($arguments);
    @end
  @for k in axes
  }
  @end
  return sum;
}
