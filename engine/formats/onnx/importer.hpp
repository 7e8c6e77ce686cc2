#pragma once

#include <span>

#include "formats/onnx/tensor_proto.hpp"
#include "texelnet/onnx.hpp"

namespace texelnet::onnx {

Network import_model(std::span<const std::byte> bytes, const Origin& origin, const OnnxOptions& options);

inline void require_no_signature(const std::string& signature) {
  require(signature.empty(), "an ONNX model has no signatures, so it has none called \"", signature, "\"");
}

}  // namespace texelnet::onnx
