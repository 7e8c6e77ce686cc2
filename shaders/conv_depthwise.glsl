// The convolution in which each channel reads only itself. Neighbouring pixels share their fetches.
void compute_block(int n, int tile, int y, int x, ivec2 steps, out vec4 sum[$(slices * pixels)]) {
  @for k in slices * pixels
  sum[$k] = vec4(0.0);
  @end
  int unit = tile;
  for (int i = steps.x; i < steps.y; ++i) {
    int weight_row = tile * $steps + i;
    #include "conv_step.glsl"
    @for j in taps * slices
    #include "conv_weight.glsl"
    @for p in pixels
    sum[$(j % slices * pixels + p)] +=
        weight[$(j % packing)] * column[$(under_tap[j / slices * pixels + p] * depth + j % slices)];
    @end
    @end
  }
  #include "conv_bias.glsl"
}
