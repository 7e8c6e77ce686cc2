// A product with a matrix that stays as narrow as the model has it. Here n is the share of the sum.
#include "matrix_tables.glsl"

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
  vec4 squares = vec4(0.0);

  int k = n * $steps_in_share;
  int last = min(k + $steps_in_share, $steps);
  for (int group = tn_size_quotient(k, $steps_in_group); k < last; ++group) {
    @for s in slices
    vec4 zero$s = zeros_of(slice$s, $zero_group);
    vec4 scale$s = scales_of(slice$s, group);
    vec4 of_codes$s = vec4(0.0);
    @end
    vec4 of_inputs = vec4(0.0);

    for (int end = min((group + 1) * $steps_in_group, last); k < end; ++k) {
      #include "matrix_step.glsl"
    }

    @for s in slices
    @if scales_sums
    sum$(s)_0 += scale$s * (of_codes$s - zero$s * dot(of_inputs, vec4(1.0)));
    @end
    @for p in pixels * adds_integers
    total$(s)_$p += ivec4(sum$(s)_$p);
    sum$(s)_$p = vec4(0.0);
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
  @if normalizes
  if (slice$s == $slice_of_squares) block[$s] = vec4(dot(squares, vec4(1.0)));
  @end
  @end
}
