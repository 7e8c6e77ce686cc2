#include "formats/onnx/graph_parser.hpp"

#include <algorithm>

#include "formats/onnx/fields.hpp"
#include "formats/onnx/tensor_proto.hpp"

namespace texelnet::onnx {
namespace {

// Names grow with each call around them, and their ends tell the most.
constexpr std::size_t longest_made_name = 96;

std::string_view end_of(std::string_view name) {
  return name.substr(name.size() - std::min(name.size(), longest_made_name));
}

std::string_view short_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

std::string function_key(std::string_view domain, std::string_view name, std::string_view overload) {
  return text(domain.size(), " ", name.size(), " ", domain, name, overload);
}

void add_attribute(std::vector<NamedAttribute>& attributes, std::string_view bytes, std::size_t limit) {
  push_limited(attributes, {find_field(bytes, AttributeField::name), bytes}, limit, "attributes");
}

// Empty if there is none.
std::string_view attribute_called(const std::vector<NamedAttribute>& attributes, std::string_view name) {
  for (const NamedAttribute& attribute : attributes) {
    if (attribute.name == name) return attribute.bytes;
  }
  return {};
}

NodeProto parse_node(std::string_view bytes) {
  NodeProto node;
  for (Message message(bytes); message.next();) {
    const auto field = message.field<NodeField>();
    if (field == NodeField::input) push_limited(node.inputs, message.view(), max_ports, "inputs to a node");
    if (field == NodeField::output) push_limited(node.outputs, message.view(), max_ports, "outputs from a node");
    if (field == NodeField::attribute) add_attribute(node.attributes, message.view(), max_attributes);
    if (field == NodeField::name) node.name = message.view();
    if (field == NodeField::op_type) node.op = message.view();
    if (field == NodeField::domain) node.domain = short_domain(message.view());
  }
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs.front();
  return node;
}

void move_into(GraphProto& graph, GraphProto& inner) {
  for (NodeProto& node : inner.nodes) push_limited(graph.nodes, std::move(node), max_nodes, "nodes");
  for (const Initializer& entry : inner.initializers)
    push_limited(graph.initializers, entry, max_nodes, "initialisers");
}

}  // namespace

Index own_opset(std::string_view opset_import) {
  const bool is_own = short_domain(find_field(opset_import, OpsetField::domain)).empty();
  return is_own ? find_integer(opset_import, OpsetField::version) : 0;
}

void GraphParser::add_function(std::string_view function) {
  require_support(functions_.size() < max_nodes, "it is past the limit of ", max_nodes, " functions");
  functions_[function_key(short_domain(find_field(function, FunctionField::domain)),
                          find_field(function, FunctionField::name), find_field(function, FunctionField::overload))] =
      function;
}

void GraphParser::parse(std::string_view bytes, GraphProto& graph, const Scope& scope) {
  require_support(scope.branches <= max_nesting, "it is past the limit of ", max_nesting, " nested graphs");
  for (Message message(bytes); message.next();) {
    const auto field = message.field<GraphField>();
    if (!scope.calls.empty()) count_expanded(1, 0);
    if (field == GraphField::node) add_node(message.view(), graph, scope);
    if (field == GraphField::initializer) {
      const std::string_view tensor = message.view();
      push_limited(graph.initializers, {tensor_name(tensor), tensor}, max_nodes, "initialisers");
    }
    // Old models list their initialisers among the inputs.
    if (field == GraphField::input) push_limited(graph.inputs, message.view(), max_nodes, "inputs and initialisers");
    if (field == GraphField::output) {
      push_limited(graph.outputs, message.view(), max_ports, "outputs");
      graph.output_names.push_back(value_name(graph.outputs.back()));
    }
    require_support(field != GraphField::sparse_initializer, "sparse initialisers are not supported");
  }
}

void GraphParser::add_node(std::string_view bytes, GraphProto& graph, const Scope& scope) {
  NodeProto node = parse_node(bytes);
  node.opset = scope.opset;
  if (!scope.calls.empty()) bind_to_call(node, scope);
  const auto function = functions_.find(function_key(node.domain, node.op, find_field(bytes, NodeField::overload)));
  if (function != functions_.end() && !is_imported_(node)) return add_call(node, function->second, graph, scope);
  if (node.op == "If" && node.domain.empty()) add_branches(node, graph, scope);
  if ((node.op == "Loop" || node.op == "Scan") && node.domain.empty()) add_body(node, scope);
  push_limited(graph.nodes, std::move(node), max_nodes, "nodes");
}

void GraphParser::add_branches(NodeProto& node, GraphProto& graph, const Scope& scope) {
  Scope inside = scope;
  ++inside.branches;
  node.inputs.resize(1);
  for (std::string_view name : {"then_branch", "else_branch"}) {
    GraphProto branch;
    parse(find_field(attribute_called(node.attributes, name), AttributeField::g), branch, inside);
    if (branch.output_names.size() != node.outputs.size()) {
      fail(ErrorCode::invalid_file, "the ", name, " of If \"", node.name, "\" has the wrong number of outputs");
    }
    Renaming renaming;
    rename_locals(branch, renaming, text(node.name, " ", name.substr(0, 4)));
    move_into(graph, branch);
    node.inputs.insert(node.inputs.end(), branch.output_names.begin(), branch.output_names.end());
  }
}

void GraphParser::add_body(NodeProto& node, const Scope& scope) {
  Scope inside = scope;
  ++inside.branches;
  const auto body = std::make_shared<BodyProto>();
  parse(find_field(attribute_called(node.attributes, "body"), AttributeField::g), *body, inside);

  Renaming renaming;
  for (std::string_view input : body->inputs)
    body->input_names.push_back(name_anew(value_name(input), renaming, node.name));
  rename_locals(*body, renaming, node.name);

  // All of its own values have new names by now. The others get new ones too, which no graph around it will change.
  Renaming captured;
  const auto capture = [&](std::string_view& name) {
    if (name.empty() || inner_names_.count(name) != 0) return;
    if (captured.count(name) == 0) {
      push_limited(node.inputs, name, max_ports, "inputs to a node");
      body->captured_names.push_back(name_anew(name, captured, node.name));
    }
    name = captured[name];
  };
  for (NodeProto& inner : body->nodes) std::for_each(inner.inputs.begin(), inner.inputs.end(), capture);
  std::for_each(body->output_names.begin(), body->output_names.end(), capture);
  node.body = body;
}

// An attribute that refers to one of the call's takes its value, and is left out if that is.
void GraphParser::bind_to_call(NodeProto& node, const Scope& scope) {
  count_expanded(node.inputs.size() + node.outputs.size() + node.attributes.size(), 0);
  node.name = keep_name(end_of(text(scope.caller, "/", node.name)));
  for (NamedAttribute& attribute : node.attributes) {
    const std::string_view referred = find_field(attribute.bytes, AttributeField::ref_attr_name);
    if (referred.empty()) continue;
    attribute.bytes = attribute_called(scope.arguments, referred);
    count_expanded(0, attribute.bytes.size());
    require_support(find_field(attribute.bytes, AttributeField::g).empty(), "the call \"", scope.caller,
                    "\" passes a graph to its function, which is not supported");
  }
  std::erase_if(node.attributes, [](const NamedAttribute& attribute) { return attribute.bytes.empty(); });
}

void GraphParser::add_call(const NodeProto& call, std::string_view function, GraphProto& graph, const Scope& scope) {
  if (std::count(scope.calls.begin(), scope.calls.end(), function.data()) != 0) {
    fail(ErrorCode::invalid_file, "the function ", call.op, " calls itself");
  }
  require_support(scope.calls.size() < max_call_depth, "it is past the limit of ", max_call_depth, " nested functions");
  count_expanded(0, function.size());
  Scope inside{scope.opset, scope.branches, scope.calls, call.name, call.attributes};
  inside.calls.push_back(function.data());
  GraphProto body;
  std::vector<std::string_view> nodes;
  for (Message message(function); message.next();) {
    const auto field = message.field<FunctionField>();
    count_expanded(1, 0);
    if (field == FunctionField::input) body.inputs.push_back(message.view());
    if (field == FunctionField::output) body.output_names.push_back(message.view());
    if (field == FunctionField::node) nodes.push_back(message.view());
    if (field == FunctionField::attribute_proto) add_attribute(inside.arguments, message.view(), 2 * max_attributes);
    if (field == FunctionField::opset_import) {
      if (const Index opset = own_opset(message.view()); opset != 0) inside.opset = opset;
    }
  }
  if (call.inputs.size() > body.inputs.size() || call.outputs.size() > body.output_names.size()) {
    fail(ErrorCode::invalid_file, call.op, " \"", call.name, "\" has more inputs or outputs than its function");
  }
  for (std::string_view node : nodes) add_node(node, body, inside);

  Renaming renaming{{"", ""}};
  for (std::size_t i = 0; i < body.inputs.size(); ++i) {
    renaming.emplace(body.inputs[i], i < call.inputs.size() ? call.inputs[i] : "");
  }
  std::vector<NodeProto> copies;  // For an output that is an input, or that is listed twice.
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.outputs[i].empty()) continue;
    const auto [entry, is_new] = renaming.emplace(body.output_names[i], call.outputs[i]);
    if (!is_new) copies.push_back({"Identity", "", call.name, {entry->second}, {call.outputs[i]}, {}, inside.opset});
  }
  // A function sees nothing of the graph around it, so a value that it does not define must not be found there.
  for (const NodeProto& node : body.nodes) {
    for (std::string_view name : node.inputs) name_anew(name, renaming, call.name);
  }
  rename_locals(body, renaming, call.name);
  count_expanded(renaming.size(), 0);
  for (NodeProto& copy : copies) body.nodes.push_back(std::move(copy));
  move_into(graph, body);
}

// A few small functions that each call the next twice would stand for any number of nodes.
void GraphParser::count_expanded(std::size_t fields, std::size_t bytes) {
  require_support(fields <= max_expanded_fields - expanded_fields_ && bytes <= max_model_bytes - expanded_bytes_,
                  "with its functions written out, it is past the limit of ", max_expanded_fields,
                  " nodes, names and attributes, or of 2 GiB");
  expanded_fields_ += fields;
  expanded_bytes_ += bytes;
}

// Two branches, or two calls, may use the same name for different values.
void GraphParser::rename_locals(GraphProto& inner, Renaming& renaming, std::string_view owner) {
  const auto refer = [&](std::string_view& name) {
    if (const auto found = renaming.find(name); found != renaming.end()) name = found->second;
  };
  for (Initializer& initializer : inner.initializers) initializer.name = name_anew(initializer.name, renaming, owner);
  for (NodeProto& node : inner.nodes) {
    for (std::string_view& name : node.outputs) name = name_anew(name, renaming, owner);
  }
  for (NodeProto& node : inner.nodes) std::for_each(node.inputs.begin(), node.inputs.end(), refer);
  std::for_each(inner.output_names.begin(), inner.output_names.end(), refer);
}

std::string_view GraphParser::name_anew(std::string_view name, Renaming& renaming, std::string_view owner) {
  if (name.empty()) return name;
  const auto [entry, is_new] = renaming.emplace(name, name);
  if (!is_new || inner_names_.count(name) != 0) return entry->second;
  std::string made = text("(", end_of(owner), ") ", end_of(name));
  while (inner_names_.count(made) != 0) made += text(" ", inner_names_.size());
  return entry->second = *inner_names_.insert(keep_name(made)).first;
}

std::string_view GraphParser::keep_name(std::string_view name) { return model_.made_names->emplace_back(name); }

}  // namespace texelnet::onnx
