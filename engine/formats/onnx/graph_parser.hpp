#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "formats/onnx/model_proto.hpp"

namespace texelnet::onnx {

// The version in an OperatorSetIdProto if it is that of ONNX's own domain, and otherwise 0.
Index own_opset(std::string_view opset_import);

// Reads a model's graph as one flat list of nodes. Both branches of each If become part of it, and so does a local
// function's body in place of each call.
class GraphParser {
 public:
  GraphParser(ModelProto& model, IsImported is_imported) : model_(model), is_imported_(std::move(is_imported)) {}

  // These come before the graph.
  void add_function(std::string_view function);

  void parse(std::string_view graph) { parse(graph, model_, {.opset = model_.opset}); }

 private:
  // Where a node lies.
  struct Scope {
    Index opset;
    int branches = 0;                            // And loops, around it.
    std::vector<const char*> calls = {};         // The functions around it, by where their bytes start.
    std::string_view caller = {};                // The name of the node that called the innermost.
    std::vector<NamedAttribute> arguments = {};  // That node's attributes, and then the function's defaults.
  };

  using Renaming = std::unordered_map<std::string_view, std::string_view>;

  void parse(std::string_view bytes, GraphProto& graph, const Scope& scope);
  void add_node(std::string_view bytes, GraphProto& graph, const Scope& scope);
  void add_branches(NodeProto& node, GraphProto& graph, const Scope& scope);
  void add_body(NodeProto& node, const Scope& scope);
  void add_call(const NodeProto& call, std::string_view function, GraphProto& graph, const Scope& scope);
  void bind_to_call(NodeProto& node, const Scope& scope);
  void count_expanded(std::size_t fields, std::size_t bytes);

  // Names the values that `inner` defines after their `owner`, unless `renaming` has some, and adds those to it.
  void rename_locals(GraphProto& inner, Renaming& renaming, std::string_view owner);
  std::string_view name_anew(std::string_view name, Renaming& renaming, std::string_view owner);
  std::string_view keep_name(std::string_view name);

  ModelProto& model_;
  IsImported is_imported_;
  std::map<std::string, std::string_view> functions_;
  std::unordered_set<std::string_view> inner_names_;
  std::size_t expanded_fields_ = 0;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace texelnet::onnx
