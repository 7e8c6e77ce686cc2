// Fetches the `vectors` weights of tap t into weight[].
vec4 weight[$vectors];
@for j in vectors
@if packing == 1
weight[$j] = $weights(weight_row, $(t * vectors + j));
@else
@if (t * vectors + j) % 2 == 0
weight_pair = $weights(weight_row, $((t * vectors + j) / 2));
@end
weight[$j] = weight_pair[$((t * vectors + j) % 2)];
@end
@end
