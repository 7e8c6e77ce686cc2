// The end of every pass: finds the fragment's block, has the kernel compute it, and stores it.
// A kernel defines one of these, where n is the image, c the channel and s the slice:
//
//   float compute_element(int n, int c, int y, int x)
//   vec4 compute_slice(int n, int s, int y, int x)
//   void compute_block(int n, int tile, int y, int x, ivec2 steps, out vec4 block[slices * pixels])

// The page's first row of cells, and the range of the kernel's steps that this draw sums.
uniform ivec4 draw;

@for i in targets
@if storage == half || storage == single
layout(location = $i) out vec4 target$i;
@else
layout(location = $i) out uvec4 target$i;
@end
@end

void main() {
  load_sizes();
  ivec2 at = ivec2(gl_FragCoord.xy);
  @if wraps
  int cell = ((draw.x + at.y) << $column_bits) + at.x;
  int line = quotient(cell, $tile_width);
  int tile = quotient(line, $tile_height);
  int x = (cell - line * $tile_width) * $pixels;
  int y = line - tile * $tile_height;
  @else
  int column = quotient(at.x, $tile_width);
  int row = quotient(at.y, $tile_height);
  int tile = ((draw.x + row) << $column_bits) + column;
  int x = (at.x - column * $tile_width) * $pixels;
  int y = at.y - row * $tile_height;
  @end
  int n = 0;
  @if batched
  n = quotient(tile, $tiles_per_image);
  tile -= n * $tiles_per_image;
  @end

  vec4 block[$(slices * pixels)];
  @if by_block
  compute_block(n, tile, y, x, draw.yz, block);
  @else
  @for p in pixels
  @if by_slice
  block[$p] = compute_slice(n, tile, y, x + $p);
  @else
  block[$p] = vec4(0.0);
  @for i in channels
  block[$p][$i] = compute_element(n, 4 * tile + $i, y, x + $p);
  @end
  @end
  @end
  @end

  @if finishes
  @if blends
  if (draw.y == 0)
  @end
  {
    @for s in slices / depth
    @for p in pixels
    @if depth == 2
    {
      mat2x4 pair = mat2x4(block[$(2 * s * pixels + p)], block[$((2 * s + 1) * pixels + p)]);
      pair = finish(pair, n, tile * $(slices / 2) + $s, y, x + $p);
      block[$(2 * s * pixels + p)] = pair[0];
      block[$((2 * s + 1) * pixels + p)] = pair[1];
    }
    @else
    block[$(s * pixels + p)] = finish(block[$(s * pixels + p)], n, tile * $slices + $s, y, x + $p);
    @end
    @end
    @end
  }
  @end

  @for i in targets
  @if storage == half
  target$i = round_to_half(block[$i]);
  @end
  @if storage == single
  target$i = block[$i];
  @end
  @if storage == bits
  target$i = floatBitsToUint(block[$i]);
  @end
  @if depth == 2
  target$i = pack_pair(block[$(i + i / pixels * pixels)], block[$(i + i / pixels * pixels + pixels)]);
  @end
  @if breadth == 2
  target$i = pack_pair(block[$(2 * i)], block[$(2 * i + 1)]);
  @end
  @end
}
