#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/system/files.hpp"
#include "formats/onnx/message.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::onnx {

class Arrivals;

// Where a model's bytes come from, which also locates its external data. Both are null for a model in memory.
struct Origin {
  const MappedFile* file = nullptr;
  const Arrivals* arrivals = nullptr;
};

// The type with this number. Throws an error that names the type if texelnet has none.
DataType element_type(std::int64_t number);

// For a type of 4-bit integers, the type of byte that each is held in.
std::optional<DataType> four_bit_type(std::int64_t number);
bool has_four_bits(std::string_view tensor_proto);

std::string_view tensor_name(std::string_view tensor_proto);

// How a tensor's elements lie in a file.
struct PackedElements {
  DataType type;
  std::int64_t length;  // In bytes.
  std::string file;     // Empty if that is the model's own.
  std::int64_t offset;
};

// Nothing if the tensor is damaged or not supported.
std::optional<PackedElements> packed_elements(std::string_view tensor_proto);

Tensor decode_tensor(std::string_view tensor_proto, const Origin& origin);

}  // namespace texelnet::onnx
