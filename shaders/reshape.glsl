// The same elements in another grid. `from` and `to` are images, channels, height and width.
$Type $name(int n, int c, int y, int x) {
  int index = y * $to[3] + x;
  @if !keeps_channels
  index += (n * $to[1] + c) * $(to[2] * to[3]);
  c = quotient(index, $(from[2] * from[3]));
  index -= c * $(from[2] * from[3]);
  @if from[0] > 1
  n = quotient(c, $from[1]);
  c -= n * $from[1];
  @else
  n = 0;
  @end
  @end
  return $source(n, c, quotient(index, $from[3]), remainder(index, $from[3]));
}
