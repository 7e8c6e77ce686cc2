// Functions for pointwise layers. GLSL's own give NaN, or are undefined, for some finite arguments.

#include "sine.glsl"

// What is compared may be infinite.
vec4 tn_truth(bvec4 test) { return vec4(tn_with_exact_math(float(test.x)), test.yzw); }

// With no clamp(), which would turn a NaN into a number.
vec4 tn_sigmoid(vec4 x) { return tn_select(lessThan(x, vec4(-80.0)), vec4(0.0), 1.0 / (1.0 + exp(-x))); }

vec4 tn_tanh(vec4 x) {
  vec4 e = exp(2.0 * clamp(x, -15.0, 15.0));
  // Near zero the subtraction would cancel. A NaN goes that way too, since clamp() drops it.
  return tn_select(greaterThanEqual(abs(x), vec4(0.04)), (e - 1.0) / (e + 1.0), x - x * x * x / 3.0);
}

// log(1 + x) for an x from 0 up.
vec4 tn_log1p(vec4 x) { return tn_select(lessThan(x, vec4(0.004)), x - 0.5 * x * x, log(1.0 + x)); }

vec4 tn_softplus(vec4 x) { return max(x, 0.0) + tn_log1p(exp(-abs(x))); }

// Abramowitz and Stegun's formula 7.1.26, good to 1.5e-7.
vec4 tn_erf(vec4 x) {
  vec4 a = min(abs(x), 6.0);
  vec4 t = 1.0 / (1.0 + 0.3275911 * a);
  vec4 sum = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return sign(x) * (1.0 - sum * exp(-a * a));
}

vec4 tn_pow(vec4 base, vec4 exponent) {
  vec4 infinity = vec4(tn_not_finite(0x7f800000u));
  vec4 at_zero = tn_select(lessThan(exponent, vec4(0.0)), infinity, vec4(0.0));
  vec4 size = tn_select(equal(base, vec4(0.0)), at_zero, pow(abs(base), exponent));
  vec4 parity = fract(0.5 * exponent);
  vec4 if_not_even = tn_select(equal(parity, vec4(0.5)), -size, vec4(tn_not_finite(0x7fc00000u)));
  vec4 if_negative = tn_select(equal(parity, vec4(0.0)), size, if_not_even);
  return tn_select(equal(exponent, vec4(0.0)), vec4(1.0), tn_select(lessThan(base, vec4(0.0)), if_negative, size));
}

// A division may be a little off, so the rest is brought back into range.
vec4 tn_fmod(vec4 a, vec4 b) {
  vec4 divisor = abs(b);
  vec4 rest = abs(a) - divisor * floor(abs(a) / divisor);
  rest += divisor * (vec4(lessThan(rest, vec4(0.0))) - vec4(greaterThanEqual(rest, divisor)));
  return tn_select(lessThan(abs(a), divisor), a, sign(a) * rest);  // The divisor may be infinite.
}

// Gives a rest the sign of its divisor.
vec4 tn_floored(vec4 rest, vec4 divisor) {
  return tn_select(lessThan(sign(rest) * divisor, vec4(0.0)), rest + divisor, rest);
}

// Rounds the last `dropped` bits away, as a cast does: ties go to even.
vec4 tn_round_bits(vec4 x, int dropped) {
  uvec4 bits = floatBitsToUint(x);
  uvec4 rounded = (bits + (1u << (dropped - 1)) - 1u + ((bits >> dropped) & 1u)) >> dropped << dropped;
  return tn_select(tn_is_finite(x), uintBitsToFloat(rounded), x);
}

vec4 tn_round_to_bfloat(vec4 x) { return tn_round_bits(x, 16); }
vec4 tn_round_to_half(vec4 x) { return tn_round_bits(x, 13); }

#include "integers.glsl"
