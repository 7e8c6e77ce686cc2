// One token's scores. The cache is read as it lies, so a slice is four heads of keys. A row is one of the queries that
// share each of those, and a pixel is a key.
void tn_compute_block(int n, int tile, int y, int x, out vec4 sum[$pixels]) {
  $queries_Address query = $queries_channels(n, tile) + $queries_row(y);
  @for p in pixels
  $keys_Address key$p = $keys_channels(n, tile) + $keys_row(x + $p);
  sum[$p] = vec4(0.0);
  @end
  for (int d = 0; d < $size; d += 2) {
    @for i in 2
    vec4 factor$i = $queries_at(query + $queries_column(d, $i));
    $keys_Address column$i = $keys_column(d, $i);
    @for p in pixels
    sum[$p] += factor$i * $keys_at(key$p + column$i);
    @end
    @end
  }
}
