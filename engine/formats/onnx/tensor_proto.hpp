#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/system/files.hpp"
#include "formats/onnx/message.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::onnx {

// The type with this number. Throws an error that names the type if texelnet has none.
DataType element_type(std::int64_t number);

// For a type of 4-bit integers, the type of byte that each is held in.
std::optional<DataType> four_bit_type(std::int64_t number);
bool has_four_bits(std::string_view tensor_proto);

std::string_view tensor_name(std::string_view tensor_proto);

// `model` also locates external data, and is null for a model in memory.
Tensor decode_tensor(std::string_view tensor_proto, const MappedFile* model);

}  // namespace texelnet::onnx
