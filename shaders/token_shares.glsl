// Joins the shares of one token's attention. It gives a column for each item of the batch, with head after head.
vec4 tn_compute_slice(int n, int s, int y, int x) {
  int head = tn_size_quotient(4 * s, $size);
  int d = 4 * s - head * $size;
  int of_keys = tn_size_quotient(head, $group);
  int member = head - of_keys * $group;

  float largest = -3.40282346e38;
  float total = 0.0;
  vec4 sum = vec4(0.0);
  for (int share = x * $shares; share < (x + 1) * $shares; ++share) {
    float own = $fetch(share, of_keys, member, $size);
    float kept = exp(min(largest - own, 0.0));
    float weight = exp(min(own - largest, 0.0));
    largest = max(largest, own);
    total = total * kept + weight * $fetch(share, of_keys, member, $size + 1);
    @for i in 4
    sum[$i] = sum[$i] * kept + weight * $fetch(share, of_keys, member, d + $i);
    @end
  }
  return total == 0.0 ? vec4(0.0) : sum / total;  // All its keys may be masked.
}
