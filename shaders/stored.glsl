// Fetches one texel of a stored tensor, as Layout::texel() finds it.
// textureLod is defined outside the texture, which texelFetch is not, and software rasterisers run it faster.
@if storage == half || storage == single
uniform sampler2DArray texture$unit;
@else
uniform usampler2DArray texture$unit;
@end
@if depth == 2
mat2x4 $name(int n, int unit, int y, int x) {
@else
vec4 $name(int n, int unit, int y, int x) {
@end
  int cell = quotient(unit, $(slices / depth));
  @if batched
  cell += n * $tiles_per_image;
  @end
  int first_layer = remainder(unit, $(slices / depth)) * $(pixels / breadth);
  @if wraps
  float pixel = float(remainder(x, $pixels));
  cell = (cell * $tile_height + y) * $tile_width + quotient(x, $pixels);
  @else
  // In floats, which are faster than integers nearly everywhere, and exact for any texture's width.
  @if pixels == 1
  float block_x = float(x);
  float pixel = 0.0;
  @else
  float block_x = floor((float(x) + 0.5) * (1.0 / $pixels.0));
  float pixel = float(x) - block_x * $pixels.0;
  @end
  @end
  int row = cell >> $column_bits;
  int column = cell - (row << $column_bits);
  @if paged
  int page = row >> $row_bits;
  row -= page << $row_bits;
  first_layer += page * $targets;
  @end
  @if wraps
  vec2 at = vec2(column, row) + 0.5;
  @else
  vec2 at = vec2(column, row) * vec2($tile_width, $tile_height) + 0.5 + vec2(block_x, y);
  @end
  @if breadth == 2
  bool is_first = (x & 1) == 0;
  pixel = floor(pixel * 0.5);
  @end
  vec3 position = vec3(at * vec2($texel_width, $texel_height), float(first_layer) + pixel);
  @if storage == half || storage == single
  return textureLod(texture$unit, position, 0.0);
  @end
  @if depth == 2
  return unpack_pair(textureLod(texture$unit, position, 0.0));
  @end
  @if breadth == 2
  return high_halves(textureLod(texture$unit, position, 0.0) * (is_first ? 65536u : 1u));
  @end
  @if storage == bits
  return uintBitsToFloat(textureLod(texture$unit, position, 0.0));
  @end
}
