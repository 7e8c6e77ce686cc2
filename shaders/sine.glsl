// A shader may come to include this twice.
#ifndef tn_has_sine
#define tn_has_sine

// By its bits, since a compiler may assume that there are no others.
bvec4 tn_is_finite(vec4 x) { return lessThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }

// sin(x + phase * pi). A driver's own may have only 11 bits, as SwiftShader's has.
vec4 tn_sine(vec4 x, float phase) {
  vec4 half_turns = roundEven(x * 0.318309886 + phase);
  // Pi in three parts, so that the first two products are exact.
  vec4 k = half_turns - phase;
  vec4 r = clamp(x - k * 3.140625 - k * 9.67502594e-4 - k * 1.50995799e-7, -2.0, 2.0);
  vec4 s = r * r;
  vec4 series = 1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0 * (1.0 - s / 72.0 * (1.0 - s / 110.0))));
  vec4 sine = r * series * (1.0 - 4.0 * fract(0.5 * half_turns));
  return tn_select(tn_is_finite(x), sine, vec4(tn_not_finite(0x7fc00000u)));
}

#endif
