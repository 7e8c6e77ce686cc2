// The end of every pass: finds the fragment's block, has the kernel compute it, and stores it.
// A kernel defines one of these, where n is the image, c the channel and s the slice:
//
//   float tn_compute_element(int n, int c, int y, int x)
//   vec4 tn_compute_slice(int n, int s, int y, int x)
//   void tn_compute_block(int n, int tile, int y, int x, out vec4 block[slices * pixels])

@for i in targets
layout(location = $i) out $Texel tn_target$i;
@end

void main() {
  tn_load_sizes();
  @if wraps
  ivec2 at = ivec2(gl_FragCoord.xy);
  int cell = ((tn_first_row + at.y) << $column_bits) + at.x;
  int line = tn_size_quotient(cell, $tile_width);
  int tile = tn_size_quotient(line, $tile_height);
  int x = (cell - line * $tile_width) * $pixels;
  int y = line - tile * $tile_height;
  @else
  vec2 cell = floor(gl_FragCoord.xy * vec2($per_tile_width, $per_tile_height));
  ivec2 at = ivec2(gl_FragCoord.xy - cell * vec2($real_tile_width, $real_tile_height));
  int tile = ((tn_first_row + int(cell.y)) << $column_bits) + int(cell.x);
  int x = at.x * $pixels;
  int y = at.y;
  @end
  int n = 0;
  @if batched
  n = tn_size_quotient(tile, $tiles_per_image);
  tile -= n * $tiles_per_image;
  @end

  vec4 block[$vec4s];
  @if by_block
  tn_compute_block(n, tile, y, x, block);
  @end
  @for p in pixels
  @if by_slice
  block[$p] = tn_compute_slice(n, tile, y, x + $p);
  @end
  @if by_element
  block[$p] = vec4(0.0);
  @for i in channels
  block[$p][$i] = tn_compute_element(n, 4 * tile + $i, y, x + $p);
  @end
  @end
  @end

  @if finishes
  @if blends
  if (tn_first_step == 0)
  @end
  {
    int c = tile * $parts_per_pixel;
    @for i in parts
    @if pairs_slices
    mat2x4 pair$i = $finish(mat2x4(block[$first[i]], block[$second[i]]), n, c + $part_c[i], y, x, $part_x[i]);
    block[$first[i]] = pair$i[0];
    block[$second[i]] = pair$i[1];
    @else
    block[$i] = $finish(block[$i], n, c + $part_c[i], y, x, $part_x[i]);
    @end
    @end
  }
  @end

  @if has_unit
  @for i in vec4s
  block[$i] *= $per_unit;
  @end
  @end
  @for i in targets
  @if is_fp16 && may_be_nan
  tn_target$i = tn_round_for_storage(block[$i]);
  @end
  @if is_fp16 && !may_be_nan
  tn_target$i = tn_round_number_for_storage(block[$i]);
  @end
  @if is_fp32
  tn_target$i = block[$i];
  @end
  @if is_fp32_bits
  tn_target$i = floatBitsToUint(block[$i]);
  @end
  @if pairs_slices || pairs_pixels
  tn_target$i = tn_pack_pair(block[$first[i]], block[$second[i]]);
  @end
  @end
}
