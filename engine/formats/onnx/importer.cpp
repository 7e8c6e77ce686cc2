#include "formats/onnx/importer.hpp"

#include <unordered_map>

#include "core/log.hpp"
#include "core/system/files.hpp"
#include "formats/importing/limits.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/onnx/known_attributes.hpp"
#include "formats/onnx/node_order.hpp"
#include "formats/onnx/rules.hpp"
#include "formats/onnx/tensor_proto.hpp"
#include "formats/onnx/tied_embeddings.hpp"
#include "graph/folding_budget.hpp"
#include "graph/resolve.hpp"

namespace texelnet {

struct OnnxOptions::Data {
  std::map<std::string, Factory> factories;  // Keyed as Rules are.
  std::map<std::string, Tensor> constants_by_name;
  std::map<int, Tensor> constants_by_position;
};

namespace onnx {
namespace {

std::string qualified_name(std::string_view domain, std::string_view op) {
  return domain.empty() || domain == "ai.onnx" ? std::string(op) : text(domain, ".", op);
}

// Faults in the file end the import at once. Anything else is a reason to refuse one node.
bool ends_import(const Error& error) {
  return error.code() == ErrorCode::invalid_file || error.code() == ErrorCode::io;
}

}  // namespace

class Importer {
 public:
  Importer(std::string_view bytes, const Origin& origin, const OnnxOptions& options) : origin_(origin) {
    if (options.data_) options_ = *options.data_;
    model_ = parse_model(bytes, [&](const NodeProto& node) {
      const std::string name = qualified_name(node.domain, node.op);
      return options_.factories.count(name) != 0 || all_rules().count(name) != 0;
    });
    add_initializers(model_);
    add_inputs();
    const Symbols outputs = add_nodes(model_);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      add_output(network, std::string(model_.output_names[i]), outputs[i]);
      graph::Access::edit(network).outputs.back().declared = declaration_in(model_.outputs[i]);
    }
  }

  Network network;
  std::vector<std::string> problems;  // With the inputs. Those with nodes are in the network.

 private:
  template <class Key>
  static Tensor take(std::map<Key, Tensor>& constants, const Key& key) {
    const auto entry = constants.extract(key);
    return entry ? entry.mapped() : Tensor();
  }

  void add_initializers(const GraphProto& graph) {
    for (const Initializer& entry : graph.initializers) initializers_[entry.name] = entry.tensor;
  }

  // Gives the graph's outputs.
  Symbols add_nodes(const GraphProto& graph) {
    const NodeOrder order = order_nodes(graph);
    if (&graph == &model_ && options_.factories.count("MatMul") == 0) tied_ = transposes_of_embeddings(graph, order);
    for (const NodeProto* node : order.nodes) add_node(*node, order.wanted);
    Symbols outputs;
    for (std::string_view name : graph.output_names) outputs.push_back(look_up(name));
    return outputs;
  }

  // Takes the values that the body captures from the end of the node's inputs.
  void attach_body(const BodyProto& proto, Node& node) {
    const std::size_t own = node.inputs.size() - proto.captured_names.size();
    for (std::size_t i = own; i < node.inputs.size(); ++i) symbols_[proto.captured_names[i - own]] = node.inputs[i];
    node.inputs.resize(own);
    node.body.input_count = proto.input_names.size();
    for (std::string_view output : proto.outputs) node.body.outputs.push_back(declaration_in(output));
    node.body.add = [this, &proto](const Symbols& inputs) {
      add_initializers(proto);
      for (std::size_t i = 0; i < inputs.size(); ++i) symbols_[proto.input_names[i]] = inputs[i];
      return add_nodes(proto);
    };
  }

  void add_inputs() {
    int position = 0;
    for (std::string_view info : model_.inputs) {
      const std::string_view name = value_name(info);
      Tensor fixed = take(options_.constants_by_name, std::string(name));
      const bool has_default = initializers_.count(name) != 0;
      if (!has_default) {
        require_support(position < static_cast<int>(max_ports), "it is past the limit of ", max_ports, " inputs");
        if (Tensor by_position = take(options_.constants_by_position, position++)) fixed = std::move(by_position);
      }
      if (fixed || !has_default) symbols_[name] = given(make_input(info, fixed));
    }
    if (!options_.constants_by_name.empty()) {
      fail(ErrorCode::invalid_argument, "it has no input called \"", options_.constants_by_name.begin()->first, "\"");
    }
    if (!options_.constants_by_position.empty()) {
      fail(ErrorCode::invalid_argument, "it has no input number ", options_.constants_by_position.begin()->first);
    }
  }

  Symbol make_input(std::string_view value_info, const Tensor& fixed) {
    TensorInfo info{std::string(value_name(value_info)), {any_size}};
    try {
      info = decode_value_info(value_info);
    } catch (const Error& error) {
      problems.push_back(text("input \"", info.name, "\": ", error.what()));
    }
    Symbol input =
        fixed ? Symbol{fixed.cast(info.type)} : Symbol{.value = network.input(info.name, info.shape, info.type)};
    if (!fixed) graph::Access::edit(network).inputs.back().has_any_rank = !declares_rank(value_info);
    input.has_four_bits = declared_four_bit_type(value_info).has_value();
    return input;
  }

  // An initialiser is decoded when it is first read, so those that nothing reads cost nothing.
  const Symbol& look_up(std::string_view name) {
    if (const auto known = symbols_.find(name); known != symbols_.end()) return known->second;
    const auto initializer = initializers_.find(name);
    if (initializer == initializers_.end()) fail(ErrorCode::invalid_file, "nothing gives the value \"", name, "\"");
    try {
      return symbols_[name] = given({.constant = decode_tensor(initializer->second, origin_),
                                     .has_four_bits = has_four_bits(initializer->second)});
    } catch (const Error& error) {
      if (ends_import(error) || is_past_limit()) fail(error.code(), "initialiser \"", name, "\": ", error.what());
      return symbols_[name] = Builder(network, std::string(name)).refuse("initialiser", error.what(), {}, 1).front();
    }
  }

  // Counts a constant that the model or its user gives.
  Symbol given(Symbol symbol) {
    constant_elements_ += static_cast<Index>(symbol.constant.size());
    require_support(!is_past_limit(), "its constants are past the limit of ", max_constant_elements, " elements");
    budget_.add_given(static_cast<Index>(symbol.constant.size()));
    return symbol;
  }

  bool is_past_limit() const { return constant_elements_ > max_constant_elements; }

  void add_node(const NodeProto& proto, const std::unordered_set<std::string_view>& wanted) {
    Node node{std::string(proto.op), proto.opset};
    for (std::string_view name : proto.inputs) node.inputs.push_back(name.empty() ? Symbol{} : look_up(name));
    for (int i = 0; i < static_cast<int>(proto.outputs.size()); ++i) {
      if (!proto.outputs[i].empty() || node.op == "Split") node.output_count = i + 1;
      if (wanted.count(proto.outputs[i]) != 0) node.wanted_count = i + 1;
    }

    if (proto.body) attach_body(*proto.body, node);
    Builder builder(network, std::string(proto.name));
    const std::size_t first_layer = graph::Access::graph(network).nodes.size();
    Symbols results;
    try {
      results = translate(builder, proto, node);
      require_support(static_cast<int>(results.size()) >= node.wanted_count, "its output ", results.size(),
                      " is not supported");
    } catch (const Error& error) {
      if (ends_import(error)) fail(error.code(), proto.op, " \"", proto.name, "\": ", error.what());
      results = builder.refuse(qualified_name(proto.domain, proto.op), error.what(), node.inputs, node.wanted_count);
    }
    for (graph::Node& layer : std::span(graph::Access::edit(network).nodes).subspan(first_layer)) {
      layer.tensor_names.assign(proto.outputs.rend() - node.wanted_count, proto.outputs.rend());
    }
    for (int i = 0; i < node.wanted_count; ++i) {
      if (node.op != "Constant") budget_.add_folded(static_cast<Index>(results[i].constant.size()));
      symbols_[proto.outputs[i]] = node.op == "Constant" ? given(results[i]) : results[i];
    }
  }

  Symbols translate(Builder& builder, const NodeProto& proto, Node node) const {
    const std::string name = qualified_name(proto.domain, proto.op);
    node.attributes = decode_attributes(proto, origin_);
    if (const auto custom = options_.factories.find(name); custom != options_.factories.end()) {
      return builder.apply_all(custom->second(node.attributes.values), node.inputs);
    }
    if (const Symbol unmade = tied_.count(&proto) != 0 ? unmade_transpose(node) : Symbol()) return {unmade};
    const auto rule = all_rules().find(name);
    if (rule == all_rules().end()) fail(ErrorCode::unsupported, why_unknown(proto));
    if (proto.domain.empty() && proto.opset <= 0) {
      fail(ErrorCode::invalid_file, "the model names no opset, so it may be cut short");
    }
    if (name == proto.op) require_known_attributes(name, attribute_names(proto), proto.opset);
    return import_keeping_real_form(rule->second, builder, node);
  }

  static const char* why_unknown(const NodeProto& proto) {
    if (proto.domain.starts_with("com.microsoft") || proto.domain.starts_with("com.ms.")) {
      return "this operator of ONNX Runtime's is not supported: use the model as it was before ONNX Runtime's tools "
             "changed it";
    }
    if (!proto.domain.empty() && !proto.domain.starts_with("ai.onnx.")) {
      return "this operator is unknown: register it with OnnxOptions::custom_operator()";
    }

    return "this operator is not supported";
  }

  ModelProto model_;
  Origin origin_;
  OnnxOptions::Data options_;
  std::unordered_map<std::string_view, std::string_view> initializers_;
  std::unordered_map<std::string_view, Symbol> symbols_;
  std::set<const NodeProto*> tied_;
  Index constant_elements_ = 0;
  graph::FoldingBudget budget_;
};

Network import_model(std::span<const std::byte> bytes, const Origin& origin, const OnnxOptions& options) {
  const std::string source = origin.file == nullptr ? "the model in memory" : origin.file->path();
  refuse_mistaken_file(bytes, source);
  try {
    Network network;
    blaming(source, [&] {
      require_support(bytes.size() <= max_model_bytes, "its ", bytes.size(), " bytes are past the 2 GiB limit");
      Importer importer(view_of(bytes), origin, options);
      std::vector<std::string> problems = std::move(importer.problems);
      for (std::string& line : graph::find_problems(graph::Access::graph(importer.network))) {
        problems.push_back(std::move(line));
      }
      require_support(problems.empty(), "this model cannot run:\n  ", join_lines(problems, "\n  "));
      network = std::move(importer.network);
    });
    return network;
  } catch (const protozero::end_of_buffer_exception&) {
    fail(ErrorCode::invalid_file, source, ": the file is cut short, or is no ONNX model");
  } catch (const protozero::exception&) {
    fail(ErrorCode::invalid_file, source, ": the file is damaged, or is no ONNX model");
  }
}

}  // namespace onnx

OnnxOptions::Data& OnnxOptions::edit() {
  // Copies share their data, so each change makes new data.
  data_ = data_ ? std::make_shared<Data>(*data_) : std::make_shared<Data>();
  return *data_;
}

OnnxOptions& OnnxOptions::custom_operator(const std::string& domain, const std::string& name, Factory factory) {
  require(factory != nullptr, "the custom operator ", name, " needs a factory");
  edit().factories[onnx::qualified_name(domain, name)] = std::move(factory);
  return *this;
}

OnnxOptions& OnnxOptions::constant(const std::string& input, Tensor value) {
  require(static_cast<bool>(value), "a constant needs a tensor");
  edit().constants_by_name[input] = std::move(value);
  return *this;
}

OnnxOptions& OnnxOptions::constant(int position, Tensor value) {
  require(static_cast<bool>(value), "a constant needs a tensor");
  edit().constants_by_position[position] = std::move(value);
  return *this;
}

Network load_onnx(const std::string& path, const OnnxOptions& options) {
  write_log(LogTag::model, "reading ", path);
  const MappedFile file(path);
  return onnx::import_model(file.bytes(), {.file = &file}, options);
}

Network load_onnx(std::span<const std::byte> bytes, const OnnxOptions& options) {
  write_log(LogTag::model, "reading an ONNX model of ", bytes.size(), " bytes");
  return onnx::import_model(bytes, {}, options);
}

}  // namespace texelnet
