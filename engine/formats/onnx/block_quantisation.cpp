// Operators whose scales and zero points each serve a block of weights.

#include <bit>

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "formats/onnx/rules.hpp"
#include "layers/matrix_operators.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::onnx {
namespace {

using layers::WeightMatrix;

layers::Parts compose_over_blocks(layers::Composer& composer) {
  const layers::Part given = composer.input(0);
  const Index block = composer.call.attributes.integer("block_size");
  const Sizes& whole = composer.call.sizes(1);
  const int axis = resolve_axis(composer.call.attributes.integer("axis"), rank_of(whole));
  Sizes blocks = whole;
  blocks[axis] = ceil_div(whole[axis], std::max<Index>(block, 1));
  require(block > 0 && given->shape() == blocks, "its scales of shape ", given->shape(), " do not suit ", whole,
          " in blocks of ", block);

  const Size before = element_count(whole, 0, axis + 1) / whole[axis] * blocks[axis];
  const Size after = element_count(whole, axis + 1, rank_of(whole));
  blocks[axis] *= block;
  const layers::Part repeated = composer.expand(composer.reshape(given, {before, 1, after}), {before, block, after});
  return {composer.slice(composer.reshape(repeated, blocks), axis, 0, whole[axis])};
}

void require_elements(const Tensor& tensor, const char* name, Index count) {
  require(std::ssize(tensor) == count, "its ", name, " must have ", count, " elements, not ", tensor.size());
}

void require_block_form(Index bits, Index block) {
  require_support(bits == 2 || bits == 4 || bits == 8, "weights of ", bits, " bits are not supported");
  require(block >= 16 && std::has_single_bit(static_cast<std::uint64_t>(block)),
          "its block_size must be a power of two from 16 up, not ", block);
}

// A byte for each code, where each row of `packed` has this many.
Tensor with_codes_apart(const Tensor& packed, int bits, Index length) {
  Shape shape = packed.shape();
  require(!shape.empty() && shape.back() == ceil_div(length * bits, 8), "rows of ", length,
          " codes do not suit the shape ", shape);
  const Index row_codes = std::exchange(shape.back(), length) * 8 / bits;
  const ByteReader given(packed);
  return detail::TensorAccess::filled_by(DataType::uint8, shape, [&](std::span<std::byte> bytes) {
    for (Index i = 0; i < std::ssize(bytes); ++i)
      bytes[i] = static_cast<std::byte>(layers::code_at(given, i / length * row_codes + i % length, bits));
  });
}

// 4-bit integers, two in each byte again. Signed ones become 8 larger.
Tensor with_codes_together(const Tensor& apart) {
  const std::span<const std::byte> given = detail::TensorAccess::packed(apart);
  const std::byte shift{apart.type() == DataType::int8 ? std::uint8_t{0x88} : std::uint8_t{0}};
  return detail::TensorAccess::filled_by(DataType::uint8, {std::ssize(apart) / 2}, [&](std::span<std::byte> bytes) {
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = ((given[2 * i] & std::byte{15}) | given[2 * i + 1] << 4) ^ shift;
  });
}

// Integer ones are packed as the codes are, and each output's start with a new byte.
Tensor block_zero_points(const Tensor& given, const WeightMatrix& matrix) {
  if (!given) return Tensor::from_integers({}, {Index{1} << (matrix.bits - 1)});
  const bool is_packed = given.type() == DataType::uint8;
  const Index row = is_packed ? ceil_div(matrix.groups() * matrix.bits, 8) : matrix.groups();
  require_elements(given, "zero points", matrix.outputs * row);
  return is_packed ? with_codes_apart(given.reshaped({matrix.outputs, row}), matrix.bits, matrix.groups())
                   : given.cast(DataType::float32);
}

Symbols import_matmul_nbits(Builder& builder, Node& node) {
  const Index bits = node.attributes.integer("bits", 4);
  const Index block = node.attributes.integer("block_size");
  const Shape size{node.attributes.integer("K"), node.attributes.integer("N")};
  require_block_form(bits, block);
  require(element_count(size) > 0, "it has no weights");
  require_support(node.attributes.integer("weight_prepacked", 0) == 0,
                  "its weights are packed for one CPU or GPU (weight_prepacked): export the model without that");
  require_support(!node.input(4), "its g_idx is not supported: quantise the model without reordering");
  require_support(node.input(1).constant && node.input(2).constant && !node.input(3).value,
                  "its weights, scales and zero points must be constants");
  WeightMatrix matrix{.inputs = size[0],
                      .outputs = size[1],
                      .bits = static_cast<int>(bits),
                      .codes = node.input(1).constant,
                      .input_step = 1,
                      .output_step = round_up(size[0], block),
                      .group_size = block,
                      .zero_points = {},
                      .scales = node.input(2).constant};
  require(matrix.codes.type() == DataType::uint8, "its weights must be uint8, not ", matrix.codes.type());
  require_elements(matrix.codes, "weights", element_count(Shape{matrix.outputs, matrix.output_step / (8 / bits)}));
  require_elements(matrix.scales, "scales", matrix.outputs * matrix.groups());
  matrix.zero_points = block_zero_points(node.input(3).constant, matrix);
  const Symbol y = builder.apply(
      PrivateLayer("MatMulNBits", std::make_shared<layers::ProductWithMatrices>(std::vector{matrix})), {node.input(0)});
  return {node.input(5) ? builder.apply("Add", {y, node.input(5)}) : y};
}

Symbols import_gather_by_blocks(Builder& builder, Node& node) {
  const Symbol& data = node.input(0);
  const Tensor scales = node.input(2).constant;
  Tensor zero_points = node.input(3).constant;
  require_support(data.constant && scales && !node.input(3).value,
                  "its data, scales and zero points must be constants");
  const Index bits = data.has_four_bits ? 4 : node.attributes.integer("bits", 4);
  const Index block = node.attributes.integer("block_size", 128);
  require_block_form(bits, block);
  require(data.has_four_bits || data.constant.type() == DataType::uint8, "its data cannot be ", data.constant.type());
  Shape shape = data.constant.shape();
  const int axis = resolve_axis(node.attributes.integer("quantize_axis", 1), rank_of(shape));
  const int gathered = resolve_axis(node.attributes.integer("gather_axis", 0), rank_of(shape));
  if (!data.has_four_bits) shape.back() *= 8 / bits;
  if (zero_points && !data.has_four_bits)
    zero_points = with_codes_apart(zero_points, static_cast<int>(bits), ceil_div(shape.back(), block));
  if (!zero_points) zero_points = Tensor::from_integers({}, {data.has_four_bits ? 0 : Index{1} << (bits - 1)});

  if (shape.size() != 2 || axis != 1 || gathered != 0 || shape[1] % 2 != 0) {
    // Only a table of rows can stay packed.
    const Symbol codes = builder.cast(
        {data.has_four_bits ? data.constant : with_codes_apart(data.constant, static_cast<int>(bits), shape.back())},
        scales.type());
    const auto spread = [&](const Tensor& given) {
      return given.shape().empty() ? Symbol{given} : over_blocks(builder, {given}, codes, axis, block);
    };
    const Symbol table = builder.apply("Mul", {builder.apply("Sub", {codes, spread(zero_points)}), spread(scales)});
    return {builder.apply(Gather(gathered), {table, node.input(1)})};
  }

  if (data.constant.type() == DataType::int8)
    zero_points =
        builder.apply("Add", {builder.cast({zero_points}, DataType::int32), {Tensor::from_integers({}, {8})}}).constant;
  const WeightMatrix matrix{shape[1],
                            shape[0],
                            static_cast<int>(bits),
                            data.has_four_bits ? with_codes_together(data.constant) : data.constant,
                            1,
                            shape[1],
                            block,
                            zero_points,
                            scales};
  require_elements(scales, "scales", matrix.outputs * matrix.groups());
  if (zero_points.size() != 1) require_elements(zero_points, "zero points", std::ssize(scales));
  return {builder.apply(PrivateLayer(node.op, layers::lookup_in(matrix, true)), {node.input(1)})};
}

}  // namespace

Symbol over_blocks(Builder& builder, const Symbol& parameter, const Symbol& x, Index axis, Index block_size) {
  return builder.apply(composite("Blocks", compose_over_blocks, {{{"axis", axis}, {"block_size", block_size}}}),
                       {parameter, x});
}

void add_block_quantisation(Rules& rules) {
  rules["com.microsoft.GatherBlockQuantized"] = import_gather_by_blocks;
  rules["com.microsoft.MatMulNBits"] = import_matmul_nbits;
}

}  // namespace texelnet::onnx
