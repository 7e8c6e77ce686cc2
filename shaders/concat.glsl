$Value $name(int n, int c, int y, int x) {
  @for i in rank
  int at$i = $position[i];
  @end
  @for i in last
@if !is_in_place
  if (at$axis < $size[i]) return $source[i]($arguments[i]);
@end
  at$axis -= $size[i];
  @end
  return $source[last]($arguments[last]);
}
