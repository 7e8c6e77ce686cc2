// Lets small passes that differ only in their activations share a program.
$Value $name($Value given, int n, int c, int y, int x, int offset) {
  @for i in last
  if ($selector == $i) return $result[i];
  @end
  return $result[last];
}
