// The rows of a table that one draw needs.
@if pairs
layout(std140) uniform Chunk { uvec4 chunk_texels[$texels]; };
mat2x4 $name(int row, int texel) { return unpack_pair(chunk_texels[row * $columns + texel]); }
@else
layout(std140) uniform Chunk { vec4 chunk_texels[$texels]; };
vec4 $name(int row, int texel) { return chunk_texels[row * $columns + texel]; }
@end
