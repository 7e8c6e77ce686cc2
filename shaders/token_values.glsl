// The values of one share of the keys, weighted by exp(score - largest). The two pixels after a head's own get that
// largest score and the sum of the weights. Slices and rows are as for the scores.
void tn_compute_block(int n, int tile, int y, int x, out vec4 block[$pixels]) {
  int item = tn_size_quotient(n, $shares);
  int first = (n - item * $shares) * $keys_in_share;
  int end = min(first + $keys_in_share, $keys);
  $scores_Address scores = $scores_channels(item, tile) + $scores_row(y);
  @for p in pixels
  $values_Address column$p = $values_channels(item, tile) + $values_column(x, $p);
  vec4 sum$p = vec4(0.0);
  @end
  vec4 largest = vec4(tn_with_exact_math(-3.40282346e38));  // A masked score is minus infinity.
  vec4 total = vec4(0.0);

  for (int key = first; key < end; key += $keys_in_turn) {
    vec4 before = largest;
    @for i in keys_in_turn
    vec4 score$i = $scores_at(scores + $scores_column(key, $i));
    if (key + $i < end) largest = max(largest, score$i);
    @end
    vec4 kept = exp(before - largest);
    total *= kept;
    @for p in pixels
    sum$p *= kept;
    @end
    @for i in keys_in_turn
    vec4 weight$i = key + $i < end ? exp(score$i - largest) : vec4(0.0);
    $values_Address row$i = $values_row(min(key + $i, end - 1));
    total += weight$i;
    @for p in pixels
    sum$p += weight$i * $values_at(row$i + column$p);
    @end
    @end
  }
  @for p in pixels
  block[$p] = x + $p < $size ? sum$p : x + $p == $size ? largest : total;
  @end
}
