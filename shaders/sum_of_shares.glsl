// Adds up the shares of a product. If its input was to be normalised, they also have the sum of that's squares.
vec4 tn_compute_slice(int n, int s, int y, int x) {
  vec4 sum = vec4(0.0);
  float squares = 0.0;
  @for share in shares
  sum += $fetch($share, s, 0, 0);
  @if normalizes
  squares += $fetch($share, $slice_of_squares, 0, 0).x;
  @end
  @end
  @if normalizes
  sum /= sqrt(squares * $per_input + $epsilon);
  @end
  return sum;
}
