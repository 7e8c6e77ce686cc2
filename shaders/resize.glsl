// Weighted sums along one axis or two. The tables hold each output's positions and weights, two to a texel.
$Type $compute(int n, int c, int y, int x) {
  @for i in rank
  int at$i = $position[i];
  @end
  @for k in axes
  int first$k = at$axis[k] * $((taps[k] + 1) / 2);
  @end
  $Type sum = $Type(0.0);
  @for k in axes
  for (int pair$k = 0; pair$k < $((taps[k] + 1) / 2); ++pair$k) {
    vec4 taps$k = $table[k](first$k + pair$k, 0);
  @end
    @for corner in (1 + (taps[0] > 1)) * (1 + (axes > 1 && taps[axes - 1] > 1))
    {
      float weight = 1.0;
      @for k in axes
      at$axis[k] = int(taps$k[$(corner / (1 + k * (taps[0] > 1)) % (1 + (taps[k] > 1)) * 2)]);
      weight *= taps$k[$(corner / (1 + k * (taps[0] > 1)) % (1 + (taps[k] > 1)) * 2 + 1)];
      @end
      sum += weight * $fetch($arguments);
    }
    @end
  @for k in axes
  }
  @end
  return sum;
}
