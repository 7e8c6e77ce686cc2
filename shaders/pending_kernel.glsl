// A kernel that runs inside its reader's fetch.
vec4 $name(int n, int s, int y, int x) {
  @if by_block
  vec4 block[1];
  $compute(n, s, y, x, block);
  return block[0];
  @else
  return $compute(n, s, y, x);
  @end
}
