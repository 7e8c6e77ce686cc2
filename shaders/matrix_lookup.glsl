// Each pixel gets the weights of one of a matrix's outputs, as an embedding does. An index outside gives zeros.
#include "matrix_tables.glsl"

vec4 tn_compute_slice(int n, int s, int y, int x) {
  int row = int($indices(0, 0, 0, x));
  row += row < 0 ? $rows : 0;
  int slice = row >> 2;
  bvec4 is_lane = equal(ivec4(row & 3), ivec4(0, 1, 2, 3));
  $codes_Address sheet = $codes_channels(0, slice) + $codes_row(0);
  int group = tn_size_quotient(4 * s, $group_size);

  vec4 weights;
  @for i in 4
  {
    @if is_real
    vec4 codes = $codes_at(sheet + $codes_column(4 * s, $i));
    @else
    uvec4 words = $codes_at(sheet + $codes_column(s >> $(fetches - 1), 0));
    vec4 codes = vec4((words >> ((s & $(fetches - 1)) * 16 + $(i * bits))) & $code_mask);
    @end
    vec4 lanes = (codes - zeros_of(slice, group)) * scales_of(slice, group) * $unscale;
    weights[$i] = dot(tn_select(is_lane, lanes, vec4(0.0)), vec4(1.0));
  }
  @end
  return tn_is_inside(row, $rows) ? weights : vec4(0.0);
}
