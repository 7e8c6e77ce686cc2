// The end of a convolution. Of several blended draws, only the first adds the bias.
@for s in slices
{
  vec4 bias = $bias(tile, $s);
  @if blends
  bias = steps.x == 0 ? bias : vec4(0.0);
  @end
  @for p in pixels
  block[$(s * pixels + p)] = sum$(s * pixels + p) * $unscale + bias;
  @end
}
@end
