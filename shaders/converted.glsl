// An element or a pair from slices, or a slice from pairs.
@if to_element
float $name(int n, int c, int y, int x) {
  vec4 slice = $source(n, c >> 2, y, x);
  vec2 two = (c & 2) == 0 ? slice.xy : slice.zw;
  return (c & 1) == 0 ? two.x : two.y;
}
@end
@if to_pair
mat2x4 $name(int n, int c, int y, int x) { return mat2x4($source(n, 2 * c, y, x), $source(n, 2 * c + 1, y, x)); }
@end
@if from_pair
vec4 $name(int n, int c, int y, int x) {
  mat2x4 pair = $source(n, c >> 1, y, x);
  return (c & 1) == 0 ? pair[0] : pair[1];
}
@end
