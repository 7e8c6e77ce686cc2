// Adds up the shares of a convolution's sums, each of which is a group of channels.
void tn_compute_block(int n, int tile, int y, int x, out vec4 sum[$pixels]) {
  @for p in pixels
  $input_Address pixel$p = $input_row(y) + $input_column(x, $p);
  sum[$p] = vec4(0.0);
  @end
  @for group in terms
  @for p in pixels
  sum[$p] += $input_at($input_channels(n, tile + $group * $slices) + pixel$p);
  @end
  @end
}
