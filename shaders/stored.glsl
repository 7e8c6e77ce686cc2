// Fetches one texel of a stored tensor, as Layout::texel() finds it. Its address is the sum of three parts: from the
// image and the channels, from the row, and from the column. The last component says which pixel of a pair is meant.
// textureLod is defined outside the texture, which texelFetch is not, and software rasterisers run it faster.
uniform $precision $Sampler $sampler;

@if wraps
// An address holds the cell and the target.
ivec3 $of_row(int y) { return ivec3(y * $tile_width, 0, 0); }

ivec3 $of_column(int x, int offset) {
  x += offset;
  return ivec3(tn_quotient(x, $pixels), tn_remainder(x, $pixels) >> $pairs_pixels, x & 1);
}
ivec3 $of_aligned_column(int x, int offset) { return $of_column(x, offset); }
@else
// An address holds texture coordinates. Floats are faster than integers nearly everywhere.
vec4 $of_row(int y) { return vec4(0.5 * $texel_width, float(y) * $texel_height + 0.5 * $texel_height, 0.0, 0.0); }

vec4 $of_column(int x, int offset) {
  x += offset;
  @if pixels == 1
  return vec4(float(x) * $texel_width, 0.0, 0.0, 0.0);
  @else
  float block = floor((float(x) + 0.5) * (1.0 / $pixels.0));
  float layer = float(x) - block * $pixels.0;
  @if pairs_pixels
  layer = floor(layer * 0.5);
  @end
  return vec4(block * $texel_width, 0.0, layer, x & 1);
  @end
}

// When x starts a block, all that depends on the offset is a constant.
vec4 $of_aligned_column(int x, int offset) {
  return vec4(float(x) * (1.0 / $pixels.0) * $texel_width, 0.0, 0.0, 0.0) + $of_column(0, offset);
}
@end

$Address $of_channels(int n, int c) {
  int tile = tn_quotient(c, $c_per_tile);
  @if batched
  tile += n * $tiles_per_image;
  @end
  int layer = tn_remainder(c, $c_per_tile) * $layers_per_c;
  @if wraps
  return ivec3(tile * $tile_height * $tile_width, layer, 0);
  @else
  int cell = tile;
  #include "find_cell.glsl"
  return vec4(vec2(column, row) * vec2($cell_width, $cell_height), layer, 0.0);
  @end
}

$Value $fetch_at($Address address) {
  @if wraps
  int cell = address.x;
  int layer = address.y;
  #include "find_cell.glsl"
  vec3 position = vec3((vec2(column, row) + 0.5) * vec2($texel_width, $texel_height), layer);
  bool is_second = address.z != 0;
  @else
  vec3 position = address.xyz;
  bool is_second = address.w != 0.0;
  @end
  $Texel texel = textureLod($sampler, position, 0.0);
  @if is_fp16 || is_fp32 || is_packed
  return texel$times_unit;
  @end
  @if is_bfloat
  return uintBitsToFloat(texel << 16);
  @end
  @if is_bytes
  return round(texel * 255.0) + $lowest_byte;
  @end
  @if is_fp32_bits
  return uintBitsToFloat(texel);
  @end
  @if pairs_slices
  return tn_unpack_pair(texel)$times_unit;
  @end
  @if pairs_pixels
  return tn_high_halves(texel * (is_second ? 1u : 65536u))$times_unit;
  @end
}

$Value $name(int n, int c, int y, int x) { return $fetch_at($of_channels(n, c) + $of_row(y) + $of_column(x, 0)); }
