// Fetches one texel of a stored tensor, as Layout::texel() finds it.
// textureLod is defined outside the texture, which texelFetch is not, and software rasterisers run it faster.
@if storage == half || storage == single
uniform sampler2DArray texture$unit;
@else
uniform usampler2DArray texture$unit;
@end
@if storage == pairs
mat2x4 $name(int n, int unit, int y, int x) {
@else
vec4 $name(int n, int unit, int y, int x) {
@end
  int cell = quotient(unit, $(slices / depth));
  @if batched
  cell += n * $tiles_per_image;
  @end
  int layer = remainder(unit, $(slices / depth)) * $pixels + remainder(x, $pixels);
  ivec2 at = ivec2(quotient(x, $pixels), y);
  @if wraps
  cell = (cell * $tile_height + at.y) * $tile_width + at.x;
  @end
  int row = cell >> $column_bits;
  int column = cell - (row << $column_bits);
  @if paged
  int page = row >> $row_bits;
  row -= page << $row_bits;
  layer += page * $targets;
  @end
  @if wraps
  at = ivec2(column, row);
  @else
  at += ivec2(column * $tile_width, row * $tile_height);
  @end
  vec3 position = vec3((vec2(at) + 0.5) * vec2($texel_width, $texel_height), float(layer));
  @if storage == half || storage == single
  return textureLod(texture$unit, position, 0.0);
  @else
  @if storage == pairs
  return unpack_pair(textureLod(texture$unit, position, 0.0));
  @else
  return uintBitsToFloat(textureLod(texture$unit, position, 0.0));
  @end
  @end
}
