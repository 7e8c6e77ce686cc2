// An IndexMap.
$Value $name(int n, int c, int y, int x) {
  @if by_slice
  c *= 4;
  @end
  bool inside = true;
  @for i in rank
  @if i == lookup_axis
  int at$i = int($lookup(n, c, y, x));
  at$i += at$i < 0 ? $size[i] : 0;
  @else
  int at$i = $position[i];
  @end
  @if fills
  inside = inside && tn_is_inside(at$i, $size[i]);
  @end
  @if reflects
  // Without abs(), which Intel Macs get wrong for integers.
  at$i = $in_period[i];
  at$i = min(at$i, $period[i] - at$i);
  @end
  @if clamps
  at$i = clamp(at$i, 0, $size[i] - 1);
  @end
  @if wraps
  at$i = $in_period[i];
  @end
  @end
  @if by_slice
  at$channel_axis >>= 2;
  @end
  $Value value = $source($arguments);
  return inside ? value : $Value($fill);
}
