#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/onnx/model_proto.hpp"

namespace texelnet::onnx {

struct NodeOrder {
  std::vector<const NodeProto*> nodes;          // Each comes after those that it reads.
  std::unordered_set<std::string_view> wanted;  // The values that they or the graph's outputs read.
};

// The nodes that the outputs need. It keeps the file's order where that is valid, which after some converters it is
// not.
NodeOrder order_nodes(const GraphProto& model);

}  // namespace texelnet::onnx
