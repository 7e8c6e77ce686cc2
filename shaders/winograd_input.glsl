// The first pass of Winograd's F(4,3). Row y of a point's group of channels mixes the input's rows under band y.
void tn_compute_block(int n, int tile, int y, int x, out vec4 mixed[$pixels]) {
  int point = tn_size_quotient(tile, $slices);
  float at = (point < 3 ? $near : $far) * ((point & 1) == 1 ? 1.0 : -1.0);
  float other_squared = point < 3 ? $far * $far : $near * $near;

  // Zero and infinity take three rows, and every second one.
  bool is_end = point == 0 || point == 5;
  vec4 factors = $scale * (is_end ? vec4($near * $near * $far * $far, -$near * $near - $far * $far, 1.0, 0.0)
                                  : vec4(-at * other_squared, -other_squared, at, 1.0));
  int row = 4 * y - $pad + min(point, 1);

  $input_Address channels = $input_channels(n, tile - point * $slices);
  @for p in pixels
  mixed[$p] = vec4(0.0);
  @end
  @for i in terms
  {
    float factor = tn_is_inside(row, $height) ? factors[$i] : 0.0;
    $input_Address line = channels + $input_row(clamp(row, 0, $height - 1));
    @for p in pixels
    mixed[$p] += factor * $input_at(line + $input_column(x, $p));
    @end
    row += is_end ? int($i < 2) * 2 : 1;
  }
  @end
}
