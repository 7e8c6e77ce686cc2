#pragma once

#include <set>

#include "formats/onnx/node_order.hpp"
#include "formats/onnx/rules.hpp"

// A decoder often gets its logits by a product with the transpose of its embedding. That can be most of the model, so
// the product reads the embedding as it lies, and the transpose is never made.
namespace texelnet::onnx {

// A decoder's Transposes of what a Gather reads too, and that only give MatMuls their second factor.
std::set<const NodeProto*> transposes_of_embeddings(const GraphProto& graph, const NodeOrder& order);

// Stands for the result of one of those. Empty unless it does transpose a constant matrix.
Symbol unmade_transpose(const Node& transpose);

Symbols import_matmul(Builder& builder, Node& node);

}  // namespace texelnet::onnx
