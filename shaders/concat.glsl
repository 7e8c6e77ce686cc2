$Type $name(int n, int c, int y, int x) {
  @for i in rank
  int at$i = $position[i];
  @end
  @for i in parts - 1
  if (at$axis < $size[i]) return $source[i]($arguments[i]);
  at$axis -= $size[i];
  @end
  return $source[parts - 1]($arguments[parts - 1]);
}
