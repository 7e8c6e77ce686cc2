#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/tensor_proto.hpp"
#include "graph/attributes.hpp"
#include "texelnet/tensor.hpp"

// An ONNX file as views into its bytes. Tensors, attributes and types stay encoded until they are needed.
namespace texelnet::onnx {

struct NamedAttribute {
  std::string_view name;  // In a function, its bytes may be the call's, which have another.
  std::string_view bytes;
};

struct BodyProto;

struct NodeProto {
  std::string_view op;
  std::string_view domain;  // Empty for ONNX's own.
  std::string_view name;
  std::vector<std::string_view> inputs;  // Empty names mark those that are left out.
  std::vector<std::string_view> outputs;
  std::vector<NamedAttribute> attributes;
  std::int64_t opset = 0;  // A function has its own.
  std::shared_ptr<const BodyProto> body = {};
};

struct Initializer {
  std::string_view name;
  std::string_view tensor;
};

// Both branches of an If are part of the graph. The If reads its condition, then the outputs of one, then the other.
struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<Initializer> initializers;
  std::vector<std::string_view> inputs;   // Each a ValueInfoProto.
  std::vector<std::string_view> outputs;  // Likewise.
  std::vector<std::string_view> output_names;
};

// The graph of a Loop or a Scan. What it reads from the graph around it becomes the last inputs of that node.
struct BodyProto : GraphProto {
  std::vector<std::string_view> input_names;
  std::vector<std::string_view> captured_names;
};

struct ModelProto : GraphProto {
  std::int64_t opset = 0;
  std::unique_ptr<std::deque<std::string>> made_names;  // For the values inside branches, loops and functions.
};

// Whether the importer has its own way to run this node. A local function of its name is then ignored.
using IsImported = std::function<bool(const NodeProto&)>;

// Calls of local functions are replaced by their nodes.
ModelProto parse_model(std::string_view bytes, IsImported is_imported);

graph::Attributes decode_attributes(const NodeProto& node, const Origin& origin);
std::vector<std::string> attribute_names(const NodeProto& node);

std::string_view value_name(std::string_view value_info);

// A tensor whose number of axes is left open gets one open size.
TensorInfo decode_value_info(std::string_view value_info);
bool declares_rank(std::string_view value_info);

// The type of a byte that holds each element, if it declares 4-bit integers.
std::optional<DataType> declared_four_bit_type(std::string_view value_info);

// Nothing if decoding would throw, or the number of axes is left open.
std::optional<TensorInfo> declaration_in(std::string_view value_info);

}  // namespace texelnet::onnx
