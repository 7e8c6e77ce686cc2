// Numbers between 0 and 1, from a hash of the seed, the frame, the turns of any loops, and the element's position.
// layers/random.cpp has the same for the CPU.
uint tn_compute_mixed(uint bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return bits ^ (bits >> 16);
}

vec4 tn_compute_slice(int n, int s, int y, int x) {
  uint stream = tn_compute_mixed(uint($seed));
  @for i in counters
  stream = tn_compute_mixed(stream + uint($counter[i](0, 0, 0, 0)));
  @end
  vec4 numbers;
  @for i in 4
  uint position$i = uint(((n * $channels + 4 * s + $i) * $height + y) * $width + x);
  numbers[$i] = float(tn_compute_mixed(tn_compute_mixed(position$i + stream) ^ stream) >> 9);
  @end
  return (numbers + 0.5) / 8388608.0;
}
