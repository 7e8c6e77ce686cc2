// The end of a convolution. Of several blended draws, only the first adds the bias.
@for s in slices
{
  vec4 bias = $bias_at($bias_channels(0, 0) + $bias_row(0) + $bias_column(tile * $slices, $s));
  @if scales_each
  vec4 scale = $bias_at($bias_channels(0, 0) + $bias_row(1) + $bias_column(tile * $slices, $s));
  @else
  float scale = $scale;
  @end
  @if blends
  bias = tn_first_step == 0 ? bias : vec4(0.0);
  @end
  vec4 totals[$pixels];
  @for lane in lanes
  @if winograd
  totals[$(2 * lane)] = sum$(s)_$(4 * lane) + sum$(s)_$(4 * lane + 1) + sum$(s)_$(4 * lane + 2);
  totals[$(2 * lane + 1)] = sum$(s)_$(4 * lane + 1) - sum$(s)_$(4 * lane + 2) - sum$(s)_$(4 * lane + 3);
  @else
  totals[$lane] = sum$(s)_$lane;
  @end
  @end
  @for p in pixels
  block[$(s * pixels + p)] = totals[$p] * scale + bias;
  @end
}
@end
