// The start of one step of a convolution. It fetches the input under some neighbouring taps of all the block's
// pixels into column[].
int source_y = y * $stride_y + digit(i, $(kernel_x / taps), $kernel_y) * $dilation_y - ($pad_y);
int source_x = x * $stride_x + remainder(i, $(kernel_x / taps)) * $(taps * dilation_x) - ($pad_x);
vec4 column[$(columns * depth)];
@for k in columns
{
  @if depth == 2
  mat2x4 fetched = $fetch(n, unit, source_y, source_x + $offset[k]);
  @else
  vec4 fetched[1];
  fetched[0] = $fetch(n, unit, source_y, source_x + $offset[k]);
  @end
  @if padded
  bool inside = is_inside(source_y, $height) && is_inside(source_x + $offset[k], $width);
  @end
  @for d in depth
  @if has_spare
  fetched[$d] = mix(vec4(0.0), fetched[$d], channels_inside(unit * $depth + $d, $inputs));
  @end
  @if padded
  fetched[$d] = inside ? fetched[$d] : vec4(0.0);
  @end
  column[$(k * depth + d)] = fetched[$d];
  @end
}
@end
@if packing == 2
mat2x4 weight_pair;
@end
