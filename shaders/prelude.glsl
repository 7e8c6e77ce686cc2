// The start of every shader. All that may share a shader with a custom layer has tn_ in front of its name.
precision highp float;
precision highp int;
// Desktop GLSL before 4.40 allows no precision for a sampler.
#ifdef GL_ES
precision highp sampler2D;
precision highp sampler2DArray;
precision highp usampler2DArray;
#define tn_half_sampler mediump
#else
#define tn_half_sampler
#endif

// Sizes are copied out of their uniform once, since some drivers would load it again at each use.
@if sizes
uniform ivec4 tn_sizes[$((sizes + 3) / 4)];
@end
@for i in sizes
int tn_size$i;
@end
void tn_load_sizes() {
  @for i in sizes
  tn_size$i = tn_sizes[$(i / 4)][$(i % 4)];
  @end
}

// What differs between the draws of one pass.
uniform ivec4 tn_draw;
#define tn_first_row tn_draw.x
#define tn_first_step tn_draw.y
#define tn_end_step tn_draw.z
#define tn_first_tile tn_draw.w

// GPUs have no integer division, and take up to 60 instructions to imitate it. Floats are exact for values below 2^20.
// tn_quotient() is for a divisor that is a constant, and tn_size_quotient() for one that may be a uniform.
@if has_long_axes
int tn_size_quotient(int value, int divisor) { return int(uint(value) / uint(divisor)); }
@else
int tn_size_quotient(int value, int divisor) { return int((float(value) + 0.5) * (1.0 / float(divisor))); }
@end
int tn_quotient(int value, int divisor) {
  return (divisor & (divisor - 1)) == 0 ? int(uint(value) / uint(divisor)) : tn_size_quotient(value, divisor);
}
int tn_remainder(int value, int divisor) { return value - tn_quotient(value, divisor) * divisor; }
int tn_size_remainder(int value, int divisor) { return value - tn_size_quotient(value, divisor) * divisor; }
bool tn_is_inside(int position, int size) { return uint(position) < uint(size); }

// mix() with a bvec4 would do, but Safari's interpolates, so an infinity or NaN that is not selected leaks through.
vec4 tn_select(bvec4 test, vec4 a, vec4 b) {
  return vec4(test.x ? a.x : b.x, test.y ? a.y : b.y, test.z ? a.z : b.z, test.w ? a.w : b.w);
}

// Safari's compiler assumes that there is no infinity or NaN, except in a shader that asks for one.
float tn_with_exact_math(float x) { return isinf(x) ? x : x; }

// An infinity or a NaN. Nothing ever sets the uniform, but no compiler can know that and fold the value away.
uniform uint tn_no_bits;
float tn_not_finite(uint bits) { return tn_with_exact_math(uintBitsToFloat(bits | tn_no_bits)); }

// Which of a slice's channels exist. Mask by selecting: the others may hold NaN.
bvec4 tn_channels_inside(int slice, int channels) { return lessThan(slice * 4 + ivec4(0, 1, 2, 3), ivec4(channels)); }

#include "half.glsl"
