// The last pass of Winograd's F(4,3). A band's row r adds up each point's product, times the point to the power r.
// Only the first row has a share of zero's, and only the last of infinity's.
void tn_compute_block(int n, int tile, int y, int x, out vec4 mixed[$pixels]) {
  int r = y & 3;
  bool is_odd = (r & 1) == 1;
  vec2 points = vec2($near, $far);
  vec2 powers = (is_odd ? points : vec2(1.0)) * (r > 1 ? points * points : vec2(1.0)) / $scale;
  vec2 of_negatives = is_odd ? -powers : powers;
  vec4 factors = vec4(powers.x, of_negatives.x, powers.y, of_negatives.y);

  $input_Address band = $input_row(y >> 2);
  $input_Address line = band + $input_channels(n, tile + (r == 3 ? 5 * $slices : 0));
  float of_end = r == 0 || r == 3 ? 1.0 / $scale : 0.0;
  @for p in pixels
  mixed[$p] = of_end * $input_at(line + $input_column(x, $p));
  @end
  @for i in 4
  line = band + $input_channels(n, tile + $(i + 1) * $slices);
  @for p in pixels
  mixed[$p] += factors[$i] * $input_at(line + $input_column(x, $p));
  @end
  @end
}
