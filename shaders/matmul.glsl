// A product of two computed matrices. A slice is four rows, and a pixel is a column. A step covers four products of each
// sum. It fetches four columns of the left matrix, and uses each of them for every pixel.
void tn_compute_block(int n, int tile, int y, int x, out vec4 sum[$pixels]) {
  $left_Address rows = $left_channels($left_batch, tile) + $left_row(0);
  @for p in pixels
  $right_Address column$p = $right_row(0) + $right_column(x, $p);
  vec4 sum$p = vec4(0.0);
  @end

  // The products that are left over get a shorter step of their own, so that no step needs a mask.
  int k = 0;
  @for kind in kinds_of_step
  @if kind == 0
  for (; k < $whole_steps; ++k)
  @end
  {
    @for i in products[kind]
    vec4 left$i = $left_at(rows + $left_column(4 * k, $i));
    @end
    $right_Address channels = $right_channels($right_batch, k);
    @for p in pixels
    vec4 right$p = $right_at(channels + column$p);
    @for i in products[kind]
@if kind == 1 && is_rest_open
    if ($i < $left_over)
@end
    sum$p += left$i * right$p[$i];
    @end
    @end
  }
  @end
  @for p in pixels
  sum[$p] = sum$p;
  @end
}
