// The vertex shader of every pass: one triangle that covers the viewport.
@if prepares
void tn_prepare();
@end
void main() {
  @if prepares
  tn_load_sizes();
  tn_prepare();
@end
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
