#include "formats/onnx/tensor_proto.hpp"

#include <charconv>
#include <utility>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"
#include "formats/importing/copy_tensor.hpp"
#include "formats/importing/limits.hpp"
#include "formats/onnx/arrivals.hpp"
#include "formats/onnx/external_data.hpp"
#include "formats/onnx/fields.hpp"

namespace texelnet::onnx {
namespace {

struct TensorHeader {
  Shape shape;
  Index type = 0;
  std::string_view raw;
  bool external = false;
  std::string location;
  Index offset = 0;
  Index length = -1;
};

Index parse_byte_count(std::string_view digits) {
  Index count = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, count).ptr != end || count < 0) {
    fail(ErrorCode::invalid_file, "\"", digits, "\" is no offset or length for external data");
  }
  return count;
}

void read_external_entry(std::string_view entry, TensorHeader& header) {
  const std::string_view key = find_field(entry, EntryField::key);
  const std::string_view value = find_field(entry, EntryField::value);
  if (key == "location") header.location = value;
  if (key == "offset") header.offset = parse_byte_count(value);
  if (key == "length") header.length = parse_byte_count(value);
}

TensorHeader read_tensor_header(std::string_view tensor_proto) {
  TensorHeader header;
  for (Message message(tensor_proto); message.next();) {
    const auto field = message.field<TensorField>();
    if (field == TensorField::dims) {
      message.each_integer([&](Index size) { push_limited(header.shape, size, max_axes, "axes in a tensor"); });
    }
    if (field == TensorField::data_type) header.type = message.integer();
    if (field == TensorField::raw_data) header.raw = message.view();
    if (field == TensorField::external_data) read_external_entry(message.view(), header);
    if (field == TensorField::data_location) header.external = message.integer() == 1;
  }
  return header;
}

// Elements that are listed as numbers, packed as raw data would be. The integer lists hold halves as their bits.
std::vector<std::byte> pack_listed_elements(std::string_view tensor_proto, std::size_t width) {
  std::vector<std::byte> bytes;
  const auto append = [&](Index value) {
    for (std::size_t i = 0; i < width; ++i) bytes.push_back(static_cast<std::byte>(value >> (8 * i)));
  };
  for (Message message(tensor_proto); message.next();) {
    const auto field = message.field<TensorField>();
    if (field == TensorField::float_data || field == TensorField::double_data) message.append_reals(bytes);
    if (field == TensorField::int32_data || field == TensorField::int64_data || field == TensorField::uint64_data) {
      message.each_integer(append);
    }
  }
  return bytes;
}

// The low half of each byte comes first.
Tensor with_four_bits_apart(const Tensor& packed, DataType type, const Shape& shape) {
  const std::span<const std::byte> given = detail::TensorAccess::packed(packed);
  const int sign = type == DataType::int8 ? 8 : 0;
  return detail::TensorAccess::filled_by(type, shape, [&](std::span<std::byte> bytes) {
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::byte>(((std::to_integer<int>(given[i / 2] >> (i % 2 * 4)) & 15) ^ sign) - sign);
  });
}

Tensor decode_elements(std::string_view tensor_proto, const TensorHeader& header, DataType type, const Origin& origin) {
  const Index needed = element_count(header.shape) * static_cast<Index>(size_of(type));
  const auto require_length = [&](Index length) {
    if (length == needed) return;
    fail(ErrorCode::invalid_file, "the tensor is damaged: ", header.shape, " elements of ", type, " need ", needed,
         " bytes, but it has ", length);
  };

  if (header.external && header.length >= 0) require_length(header.length);
  if (const Tensor arrived = origin.arrivals != nullptr ? origin.arrivals->elements_of(tensor_proto) : Tensor()) {
    require_length(std::ssize(arrived) * static_cast<Index>(size_of(arrived.type())));
    if (arrived.type() == type) return arrived.reshaped(header.shape);
    return Tensor::from_bytes(type, header.shape, detail::TensorAccess::packed(arrived));
  }
  if (header.external) {
    require_support(origin.file != nullptr, "its data is in the file \"", header.location,
                    "\": load the model from its path");
    const std::string path = find_external_data(origin.file->path(), header.location, header.offset, needed);
    return detail::TensorAccess::filled_by(type, header.shape,
                                           [&](std::span<std::byte> to) { read_file_part(path, header.offset, to); });
  }
  const std::vector<std::byte> listed =
      header.raw.empty() ? pack_listed_elements(tensor_proto, size_of(type)) : std::vector<std::byte>();
  const std::span<const std::byte> bytes = header.raw.empty() ? listed : bytes_of(header.raw);
  require_length(static_cast<Index>(bytes.size()));
  return importing::copy_tensor(type, header.shape, bytes, origin.file);
}

}  // namespace

std::optional<DataType> four_bit_type(std::int64_t number) {
  constexpr std::int64_t uint4 = 21;
  constexpr std::int64_t int4 = 22;
  if (number != uint4 && number != int4) return std::nullopt;
  return number == int4 ? DataType::int8 : DataType::uint8;
}

bool has_four_bits(std::string_view tensor_proto) {
  return four_bit_type(read_tensor_header(tensor_proto).type).has_value();
}

DataType element_type(std::int64_t number) {
  require_support(number != 8, "string tensors are not supported");
  require_support(number != 14 && number != 15, "complex numbers are not supported");
  require_support(number < 17 || number > 26,
                  "8-bit floats are not supported, nor types of under 8 bits but for quantised 4-bit integers");
  return data_type_from_number(number);
}

std::string_view tensor_name(std::string_view tensor_proto) { return find_field(tensor_proto, TensorField::name); }

std::optional<PackedElements> packed_elements(std::string_view tensor_proto) try {
  const TensorHeader header = read_tensor_header(tensor_proto);
  const Index count = element_count(header.shape);
  const bool is_narrow = four_bit_type(header.type).has_value();
  const DataType type = is_narrow ? DataType::uint8 : element_type(header.type);
  const Index length = is_narrow ? ceil_div(count, 2) : count * static_cast<Index>(size_of(type));
  if (length > Index{max_model_bytes}) return std::nullopt;
  // Decoding makes every byte that is not 0 a 1, so truth values arrive as plain bytes.
  return PackedElements{type == DataType::boolean ? DataType::uint8 : type, length,
                        header.external ? header.location : "", header.offset};
} catch (const Error&) {
  return std::nullopt;
} catch (const protozero::exception&) {
  return std::nullopt;
}

Tensor decode_tensor(std::string_view tensor_proto, const Origin& origin) {
  TensorHeader header = read_tensor_header(tensor_proto);
  if (header.type == 0) fail(ErrorCode::invalid_file, "the tensor is damaged: it has no element type");
  const std::optional<DataType> widened = four_bit_type(header.type);
  if (!widened) return decode_elements(tensor_proto, header, element_type(header.type), origin);
  const Shape shape = std::exchange(header.shape, {ceil_div(element_count(header.shape), 2)});
  return with_four_bits_apart(decode_elements(tensor_proto, header, DataType::uint8, origin), *widened, shape);
}

}  // namespace texelnet::onnx
