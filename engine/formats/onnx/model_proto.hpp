#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graph/attributes.hpp"
#include "texelnet/tensor.hpp"

// An ONNX file as views into its bytes. Tensors, attributes and types stay encoded until they are needed, and nested
// graphs are never opened.
namespace texelnet::onnx {

struct NodeProto {
  std::string_view op;
  std::string_view domain;  // Empty for ONNX's own.
  std::string_view name;
  std::vector<std::string_view> inputs;  // Empty names mark those that are left out.
  std::vector<std::string_view> outputs;
  std::vector<std::string_view> attributes;
};

struct ModelProto {
  std::int64_t opset = 0;
  std::vector<NodeProto> nodes;
  std::vector<std::string_view> initializers;
  std::vector<std::string_view> inputs;  // Each a ValueInfoProto.
  std::vector<std::string_view> output_names;
  bool has_functions = false;
};

ModelProto parse_model(std::string_view bytes);

graph::Attributes decode_attributes(const NodeProto& node, const std::string& model_path);

std::string_view value_name(std::string_view value_info);
TensorInfo decode_value_info(std::string_view value_info);

}  // namespace texelnet::onnx
