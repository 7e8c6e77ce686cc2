// One step of a matrix product. Each word of a texel of codes holds one output's, for 4 or 8 inputs. A mask picks one
// out, and a multiplication shifts it down. Signed integers convert faster, so the upper half is moved down first.
@for s in slices * !is_real
uvec4 words$s = $codes_at(sheet$s + $codes_column(k, 0));
@if by_bytes
uvec4 codes$(s)_0 = words$s & 0x0f0f0f0fu;
uvec4 codes$(s)_1 = words$s;
@else
ivec4 codes$(s)_0 = ivec4(words$s);
ivec4 codes$(s)_1 = ivec4(words$s >> 16);
@end
@end
@for f in fetches
{
  $input_Address channels = $input_channels(0, k * $fetches + $f);
  @for p in pixels
  vec4 value$p = $input_at(channels + pixel$p);
  @end
  @if normalizes
  squares += value0 * value0;
  value0 *= $gains(0, k * $fetches + $f, 0, 0);
  @end
  @if scales_sums
  of_inputs += value0;
  @if by_bytes
  // A whole byte stands in for its upper code. It brings the lower one along, so that one's input makes up for it.
  value0.yw *= 0.0625;
  value0.xz -= value0.yw;
  @else
  value0 *= vec4($unit[0], $unit[1], $unit[2], $unit[3]);
  @end
  @end

  vec4 weight;
  @for s in slices
  @for i in 4
  @if is_real
  weight = $codes_at(sheet$s + $codes_column(4 * k, $i));
  @end
  @if by_bytes
  weight = vec4((codes$(s)_$(i % 2) >> $(16 * f + i / 2 * 8)) & 255u);
  @end
  @if !is_real && !by_bytes
  weight = vec4(codes$(s)_$((4 * f + i) * bits / 16) & $mask[i]);
  @end
  @if scales_sums
  of_codes$s += weight * value0[$i];
  @else
  @if !is_real
  weight = (weight * $unit[i] - zero$s) * scale$s;
  @end
  @for p in pixels
  sum$(s)_$p += weight * value$p[$i];
  @end
  @end
  @end
  @end
}
@end
