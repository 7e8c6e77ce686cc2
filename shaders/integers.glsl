// Arithmetic on integers that are held as floats. It is exact up to 2^24.

bvec4 tn_is_exact(vec4 x) { return lessThanEqual(abs(x), vec4(16777216.0)); }

// 2^24 + 1 would round to 2^24, and so pass for exact. It is told by being odd.
vec4 tn_past_limit_if(bvec4 is_odd, vec4 x) {
  return tn_select(equal(abs(x) * vec4(is_odd), vec4(16777216.0)), sign(x) * 16777218.0, x);
}
vec4 tn_whole_sum(vec4 a, vec4 b) { return tn_past_limit_if(notEqual(fract(0.5 * a), fract(0.5 * b)), a + b); }
vec4 tn_whole_product(vec4 a, vec4 b) { return tn_past_limit_if(bvec4(fract(0.5 * a) * fract(0.5 * b)), a * b); }

// 1 where a sum is so much smaller than its operands that their rounding shows. They are exact up to `limit`.
vec4 tn_cancels(vec4 sum, vec4 a, vec4 b, float limit) {
  vec4 larger = max(abs(a), abs(b));
  return vec4(greaterThan(larger, vec4(limit))) * vec4(lessThanEqual(abs(sum), max(larger / 16.0, 16777216.0)));
}

// 1 where x is not from `lowest` to `highest`, or is no number.
vec4 tn_is_outside(vec4 x, vec4 lowest, vec4 highest) {
  return 1.0 - vec4(greaterThanEqual(x, lowest)) * vec4(lessThanEqual(x, highest)) * vec4(tn_is_finite(x));
}

// Truncates the result of a function that may fall just short of a whole number.
vec4 tn_nearly_whole(vec4 x) {
  vec4 nearest = roundEven(x);
  return tn_select(lessThanEqual(abs(nearest - x), 1e-6 * abs(x)), nearest, trunc(x));
}

// A GPU's division of floats is a few bits off, which for a large quotient is more than 1.
vec4 tn_whole_quotient(vec4 a, vec4 b) {
  vec4 exact = sign(a) * sign(b) * vec4(uvec4(abs(a)) / max(uvec4(abs(b)), 1u));
  vec4 inexact = trunc(a / b);
  exact = tn_select(greaterThan(abs(b), abs(a)), vec4(0.0), exact);
  return tn_select(equal(b, vec4(0.0)), inexact, tn_select(tn_is_exact(a), exact, inexact));
}

vec4 tn_whole_rest(vec4 a, vec4 b) {
  vec4 quotient = tn_whole_quotient(a, b);
  return tn_select(equal(quotient, vec4(0.0)), a, a - quotient * b);
}

// By squaring, since pow() is not exact. Any other exponent gives 0, 1, -1, or far more than a float holds exactly.
vec4 tn_whole_power(vec4 base, vec4 exponent) {
  ivec4 bits = ivec4(clamp(exponent, 0.0, 31.0));
  vec4 result = vec4(1.0);
  vec4 square = base;
  for (int bit = 1; bit < 32; bit *= 2) {
    result *= tn_select(bvec4(bits & bit), square, vec4(1.0));
    square *= square;
  }
  return tn_select(equal(vec4(bits), exponent), result, tn_nearly_whole(tn_pow(base, exponent)));
}

// The last 16 bits of a power, for the types that wrap there or before.
vec4 tn_short_power(vec4 base, vec4 exponent) {
  ivec4 bits = ivec4(clamp(exponent, 0.0, 65535.0));
  uvec4 result = uvec4(1u);
  uvec4 square = uvec4(ivec4(base));
  for (int bit = 1; bit < 65536; bit *= 2) {
    result *= 1u + uvec4(bvec4(bits & bit)) * (square - 1u);
    square *= square;
  }
  return tn_select(equal(vec4(bits), exponent), vec4(result & 65535u), tn_nearly_whole(tn_pow(base, exponent)));
}
