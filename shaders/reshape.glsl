// The same elements in another grid.
$Value $name(int n, int c, int y, int x) {
  int index = y * $to_width + x;
  @if !keeps_channels
  index += (n * $to_channels + c) * $to_pixels;
  c = $plane;
  index -= c * $from_pixels;
  @if from_batched
  n = $image;
  c -= n * $from_channels;
  @else
  n = 0;
  @end
  @end
  return $source(n, c, $row, $column);
}
