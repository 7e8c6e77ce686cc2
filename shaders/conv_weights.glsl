// Fetches the `vectors` weights of tap t into weight0, weight1 and so on.
@for j in vectors
@if packing == 1
vec4 weight$j = $weights(weight_row, $(t * vectors + j));
@else
@if (t * vectors + j) % 2 == 0
weight_pair = $weights(weight_row, $((t * vectors + j) / 2));
@end
vec4 weight$j = weight_pair[$((t * vectors + j) % 2)];
@end
@end
