// Brings vec4 number j of the step's weights into weight[j % packing].
@if packing == 1
weight[0] = $weights(weight_row, $j);
@end
@if packing == 2 && j % 2 == 0
weight = $weights(weight_row, $(j / 2));
@end
