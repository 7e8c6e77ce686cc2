// A product with weights of 8 or 4 bits, which stay packed. Each word of a texel holds one output's codes for a step's
// 4 or 8 inputs. A mask picks one out, and a multiplication that was needed anyway shifts it down.
void tn_compute_block(int n, int tile, int y, int x, out vec4 block[$(slices * pixels)]) {
  @for p in pixels
  $input_Address pixel$p = $input_row(0) + $input_column(x, $p);
  @end
  @for s in slices
  int slice$s = tile * $slices + $s;
  $codes_Address sheet$s = $codes_channels(0, slice$s) + $codes_row(0);
  @for p in pixels
  vec4 sum$(s)_$p = vec4(0.0);
  @if adds_integers
  ivec4 total$(s)_$p = ivec4(0);
  @end
  @end
  @end

  for (int group = 0, k = 0; k < $steps; ++group) {
    @for s in slices
    @if shares_zero
    vec4 zero$s = vec4($shared_zero);
    @else
    vec4 zero$s = $zeros_at($zeros_channels(0, slice$s) + $zeros_row(0) + $zeros_column($zero_group, 0));
    @end
    @if has_scales
    vec4 scale$s = $scales_at($scales_channels(0, slice$s) + $scales_row(0) + $scales_column(group, 0));
    @end
    @end

    for (int end = min(k + $steps_in_group, $steps); k < end; ++k) {
      @for s in slices
      uvec4 words$s = $codes_at(sheet$s + $codes_column(k, 0));
      @end
      @for f in fetches
      {
        $input_Address channels = $input_channels(0, k * $fetches + $f);
        @for p in pixels
        vec4 value$p = $input_at(channels + pixel$p);
        @end
        vec4 weight;
        @for s in slices
        @for i in 4
        weight = vec4(words$s & $mask[4 * f + i]) * $unit[4 * f + i] - zero$s;
        @if has_scales
        weight *= scale$s;
        @end
        @for p in pixels
        sum$(s)_$p += weight * value$p[$i];
        @end
        @end
        @end
      }
      @end
    }
    @if adds_integers
    @for s in slices
    @for p in pixels
    total$(s)_$p += ivec4(sum$(s)_$p);
    sum$(s)_$p = vec4(0.0);
    @end
    @end
    @end
  }
  @for s in slices
  @for p in pixels
  @if adds_integers
  block[$(s * pixels + p)] = vec4(total$(s)_$p);
  @else
  block[$(s * pixels + p)] = sum$(s)_$p * $unscale;
  @end
  @end
  @end
}
