#pragma once

#include <string>
#include <string_view>

#include "formats/onnx/message.hpp"
#include "texelnet/tensor.hpp"

namespace texelnet::onnx {

// The type with this number. Throws an error that names the type if texelnet has none.
DataType element_type(std::int64_t number);

std::string_view tensor_name(std::string_view tensor_proto);

// `model_path` locates external data, and is empty for a model in memory.
Tensor decode_tensor(std::string_view tensor_proto, const std::string& model_path);

}  // namespace texelnet::onnx
