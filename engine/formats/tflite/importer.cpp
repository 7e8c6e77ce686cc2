#include <algorithm>
#include <map>
#include <set>

#include "core/data_type.hpp"
#include "core/log.hpp"
#include "core/system/files.hpp"
#include "formats/importing/limits.hpp"
#include "formats/mistaken_file.hpp"
#include "formats/tflite/constants.hpp"
#include "formats/tflite/control.hpp"
#include "formats/tflite/metadata.hpp"
#include "formats/tflite/operator_names.hpp"
#include "formats/tflite/quantised.hpp"
#include "formats/tflite/rules.hpp"
#include "formats/tflite/variables.hpp"
#include "graph/folding_budget.hpp"
#include "graph/resolve.hpp"
#include "texelnet/tflite.hpp"

namespace texelnet::tflite {
namespace {

using importing::Builder;

// A converter joins the names of all that it has fused, and every layer keeps a copy.
constexpr std::size_t longest_layer_name = 256;

// Four bytes of a file can name an operator again, and some operators become hundreds of layers.
constexpr std::size_t max_layers = std::size_t{1} << 20;

// The file always has sizes, and one that may vary is 1 unless the converter saw another. Only such a stand-in is left
// open, and never the batch, so that a model runs as LiteRT would first run it.
Shape input_shape(const FileTensor& tensor) {
  Shape shape = tensor.shape;
  for (std::size_t axis = 1; axis < std::min(shape.size(), tensor.signature.size()); ++axis) {
    if (tensor.signature[axis] == any_size && shape[axis] == 1) shape[axis] = any_size;
  }
  return shape;
}

// As opposed to first, which converters from PyTorch keep. A wrong guess costs a pass, and changes no result.
bool has_channels_last(const Shape& shape) {
  return shape.size() == 4 && shape[3] != any_size && (shape[1] == any_size || shape[1] > 4 || shape[3] <= shape[1]);
}

// The file's names may be empty or repeated.
std::string unused_name(std::set<std::string>& used, std::string_view wanted, const char* kind) {
  std::string name(wanted);
  while (name.empty() || used.count(name) != 0) name += text(name.empty() ? kind : "", "_", used.size());
  return *used.insert(name).first;
}

// Empty if the tensor has none left.
std::string take_alias(std::vector<Alias>& aliases, Index tensor) {
  const auto found =
      std::find_if(aliases.begin(), aliases.end(), [&](const Alias& one) { return one.tensor == tensor; });
  if (found == aliases.end()) return "";
  std::string name(found->name);
  aliases.erase(found);
  return name;
}

const char* why_unknown(const FileOperator& op) {
  if (op.is_custom && op.name.starts_with("Flex"))
    return "this needs TensorFlow itself: convert with TFLITE_BUILTINS only";
  if (op.name == "edgetpu-custom-op") return "this is code for an Edge TPU: use the model that it was compiled from";

  return op.is_custom ? "this custom operator is not supported" : "this operator is not supported";
}

class Importer {
 public:
  Importer(Bytes bytes, const std::string& signature, const MappedFile* mapped) : file_(bytes, signature, mapped) {
    budget_.add_given(std::ssize(bytes));
    Scope model{file_.main_graph(), 0, {}};
    std::set<std::string> names;
    std::vector<Alias> aliases = file_.aliases(false);
    for (Index number : file_.inputs(model.graph)) {
      const FileTensor tensor = file_.tensor(model.graph, number);
      model.tensors[number] = make_input(unused_name(names, tensor.name, "input"), tensor);
      if (tensor.fault != nullptr) continue;
      graph::Port& port = graph::Access::edit(network).inputs.back();
      port.alias = take_alias(aliases, number);
      port.normalization = declared_normalization(file_, std::ssize(names) - 1, tensor);
    }
    add_operators(model);
    names.clear();
    aliases = file_.aliases(true);
    const auto add_port = [&](Index number) {
      const FileTensor tensor = file_.tensor(model.graph, number);
      add_output(unused_name(names, tensor.name, "output"), tensor, look_up(model, number, tensor));
      graph::Access::edit(network).outputs.back().alias = take_alias(aliases, number);
    };
    for (Index number : file_.outputs(model.graph)) add_port(number);
    // A signature may give one tensor under two names.
    while (!aliases.empty()) add_port(aliases.front().tensor);
    if (names.empty()) fail(ErrorCode::invalid_file, "it has no outputs");
  }

  Network network;

 private:
  // The model, or one use of an operator's body.
  struct Scope {
    Index graph = 0;
    int depth = 0;
    std::map<Index, Arranged> tensors;
    std::map<Index, std::string> handles = {};  // The names of the variables that these tensors stand for.
  };

  Builder builder_for(std::string_view name) { return {network, std::string(name.substr(0, longest_layer_name))}; }

  Arranged refused_tensor(const char* kind, const FileTensor& tensor, const char* reason) {
    return {builder_for(tensor.name).refuse(kind, reason, {}, 1).front(), file_order(rank_of(tensor.shape))};
  }

  Arranged make_input(const std::string& name, const FileTensor& tensor) {
    if (tensor.fault != nullptr) return refused_tensor("input", tensor, tensor.fault);
    require_support(!tensor.is_complex, "the input \"", name,
                    "\" is complex, which only tensors inside a model may be");
    Node node(builder_for(name), {});
    const Shape shape = input_shape(tensor);
    sizes_may_vary_ = sizes_may_vary_ || shape != tensor.shape;
    // The engine turns a picture as it brings it in, so that costs nothing if it is the first thing that happens.
    const Order order = has_channels_last(shape) ? channels_first() : file_order(rank_of(shape));
    Symbol x = node.transpose({.value = network.input(name, shape, tensor.type)}, order);
    if (is_floating(tensor.type) && tensor.type != DataType::float32) x = node.builder.cast(x, DataType::float32);
    return {to_real(node.builder, x, tensor), order};
  }

  void add_output(const std::string& name, const FileTensor& tensor, const Arranged& result) {
    Node node(builder_for(name), {});
    require_support(!tensor.is_complex, "the output \"", name,
                    "\" is complex, which only tensors inside a model may be");
    // Converting first lets the last pass do it, wherever the elements then go.
    Symbol y = to_stored(node.builder, result.symbol, tensor);
    if (is_floating(tensor.type) && (y.constant || tensor.type != DataType::float32))
      y = node.builder.cast(y, tensor.type);
    y = node.arrange({y, result.order}, file_order(result.rank()));
    network.output(name, y.constant ? network.constant(y.constant) : y.value);
    graph::Access::edit(network).outputs.back().declared = {
        name, tensor.signature.empty() ? tensor.shape : tensor.signature, tensor.type};
  }

  // A constant is decoded for each reader and never kept, so that the weights are in memory only once more.
  Arranged look_up(const Scope& scope, Index number, const FileTensor& tensor) {
    if (const auto known = scope.tensors.find(number); known != scope.tensors.end()) return known->second;
    if (tensor.fault != nullptr) return refused_tensor("tensor", tensor, tensor.fault);
    const Index count = element_count(tensor.shape);
    if (tensor.is_variable) {
      require_outside_bodies(scope);
      variables_.start(name_of_variable(number, tensor),
                       Tensor(tensor.shape, std::vector<float>(folded_count(tensor.shape))));
      return {variables_.read(name_of_variable(number, tensor)), file_order(rank_of(tensor.shape))};
    }
    if (tensor.data.empty() && count != 0 && !tensor.sparsity) {
      fail(ErrorCode::invalid_file, "nothing gives the tensor \"", tensor.name, "\"");
    }
    constant_elements_ += count;
    require_support(constant_elements_ <= importing::max_constant_elements, "its constants are past the limit of ",
                    importing::max_constant_elements, " elements");
    if (count > 2 * std::ssize(tensor.data)) budget_.add_folded(count);  // It is sparse.
    if (tensor.is_complex) return complex_constant(tensor);
    const Tensor constant = decode_constant(tensor);
    return {{tensor.steps ? dequantised(constant, tensor.steps) : constant}, file_order(rank_of(tensor.shape))};
  }

  Arranged complex_constant(FileTensor tensor) {
    const Order order = file_order(rank_of(tensor.shape));
    tensor.shape.push_back(2);
    const Symbol both{decode_constant(tensor)};
    const auto half = [&](Index which) {
      return builder_for(tensor.name)
          .apply(layer_with("Gather", "axis", -1), {both, {Tensor::from_integers({}, {which})}});
    };
    return {half(0), order, half(1)};
  }

  static std::string name_of_variable(Index number, const FileTensor& tensor) {
    return tensor.name.empty() ? text("variable_", number) : text(tensor.name, ":", number);
  }

  void require_outside_bodies(const Scope& scope) const {
    require_support(scope.depth == 0 || is_starting_,
                    "variables inside a branch, a loop or a composite are not supported");
  }

  // Whether it is one of the operators of resource variables. Those hold their tensors as the file stores them.
  bool add_variable_operator(Scope& scope, const FileOperator& op) {
    enum { start_graph = 0, container = 0, shared_name = 1 };
    if (op.name == "CALL_ONCE") {
      is_starting_ = true;
      add_graph(op.options.integer(start_graph), {}, scope.depth + 1);
      is_starting_ = false;
      return true;
    }
    const bool assigns = op.name == "ASSIGN_VARIABLE" && op.inputs.size() == 2;
    if (op.name == "VAR_HANDLE" && op.outputs.size() == 1) {
      scope.handles[op.outputs[0]] = text(op.options.string(container), op.options.string(shared_name));
      return true;
    }
    if (!assigns && (op.name != "READ_VARIABLE" || op.inputs.size() != 1 || op.outputs.size() != 1)) return false;

    require_outside_bodies(scope);
    if (scope.handles.count(op.inputs[0]) == 0) fail(ErrorCode::invalid_file, op.name, " is given no variable");
    const std::string& name = scope.handles[op.inputs[0]];
    const Index number = assigns ? op.inputs[1] : op.outputs[0];
    const FileTensor tensor = file_.tensor(scope.graph, number);
    Node node(builder_for(name), {});
    if (!assigns) {
      scope.tensors[number] = {to_real(node.builder, variables_.read(name), tensor), file_order(rank_of(tensor.shape))};
      return true;
    }
    const Arranged given = look_up(scope, number, tensor);
    const Symbol stored = to_stored(node.builder, node.arrange(given, file_order(given.rank())), tensor);
    is_starting_ ? variables_.start(name, stored.constant) : variables_.assign(name, stored);
    return true;
  }

  void add_operators(Scope& scope) {
    for (Index i = 0; i < file_.operator_count(scope.graph); ++i) {
      require_support(++operator_count_ <= importing::max_nodes, "it is past the limit of ", importing::max_nodes,
                      " operators");
      const FileOperator op = file_.operator_at(scope.graph, i);
      // Any other with no outputs only fills a table, and whatever reads that is refused.
      if (!add_variable_operator(scope, op) && !op.outputs.empty()) add_operator(scope, op);
      require_support(graph::Access::graph(network).nodes.size() <= max_layers, "it is past the limit of ", max_layers,
                      " layers");
    }
  }

  void add_operator(Scope& scope, const FileOperator& op) {
    Node node(builder_for(file_.tensor(scope.graph, op.outputs[0]).name), op);
    for (Index number : op.outputs) node.declared_outputs.push_back(file_.tensor(scope.graph, number));
    for (Index number : op.inputs) {
      node.declared_inputs.push_back(number == -1 ? FileTensor() : file_.tensor(scope.graph, number));
      node.inputs.push_back(number == -1 ? Arranged() : look_up(scope, number, node.declared_inputs.back()));
    }
    node.sizes_may_vary = sizes_may_vary_ = sizes_may_vary_ || op.name == "WHERE";
    translate_or_refuse(node, scope.depth);
    for (const auto& [input, value] : node.updates)
      variables_.assign(name_of_variable(op.inputs[input], node.declared_inputs[input]), value);
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      budget_.add_folded(static_cast<Index>(node.results[i].symbol.constant.size()));
      scope.tensors[op.outputs[i]] = node.results[i];
    }
  }

  std::vector<Arranged> add_graph(Index graph, const std::vector<Arranged>& given, int depth) {
    if (depth > importing::max_nesting)
      fail(ErrorCode::invalid_file, "its graphs are nested past the limit of ", importing::max_nesting);
    Scope inner{graph, depth, {}};
    const Integers inputs = file_.inputs(graph);
    const auto is_left_out = [](const Arranged& input) { return !input.symbol; };
    if (inputs.size() != given.size() || std::any_of(given.begin(), given.end(), is_left_out)) {
      fail(ErrorCode::invalid_file, "it does not match its body");
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) inner.tensors[inputs[i]] = given[i];
    add_operators(inner);
    std::vector<Arranged> results;
    for (Index number : file_.outputs(graph)) results.push_back(look_up(inner, number, file_.tensor(graph, number)));
    return results;
  }

  // Faults in the file end the import at once. Anything else is a reason to refuse one operator.
  void translate_or_refuse(Node& node, int depth) {
    try {
      translate(node, depth);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_file) {
        fail(error.code(), node.op.name, " \"", node.declared_outputs[0].name, "\": ", error.what());
      }
      Symbols inputs;
      for (const Arranged& input : node.inputs) inputs.push_back(input.symbol);
      const auto count = static_cast<int>(node.declared_outputs.size());
      const Symbols stand_ins = node.builder.refuse(node.op.name, error.what(), inputs, count);
      node.results.clear();
      for (int i = 0; i < count; ++i) node.give_plain(stand_ins[i], rank_of(node.declared_outputs[i].shape));
    }
  }

  void translate(Node& node, int depth) {
    const Rule* rule = find_rule(node.op.name);
    const ControlRule control = find_control_rule(node.op.name);
    if (rule == nullptr && control == nullptr) fail(ErrorCode::unsupported, why_unknown(node.op));
    const Index newest = newest_version_of(node.op.name);
    require_support(node.op.version <= newest, "it has version ", node.op.version,
                    ", and the last that texelnet knows is ", newest);
    const bool has_complex =
        std::any_of(node.inputs.begin(), node.inputs.end(), [](const Arranged& x) { return bool(x.imaginary); });
    if (control != nullptr) {
      require_support(!has_complex, "it does not support complex numbers");
      return control(node, {file_, [&](Index graph, const std::vector<Arranged>& given) {
                              return add_graph(graph, given, depth + 1);
                            }});
    }
    for (const FileTensor& output : node.declared_outputs) {
      if (output.fault != nullptr) fail(ErrorCode::unsupported, output.fault);
    }
    require_support(has_complex || !node.declared_outputs[0].is_complex || node.is("RFFT2D"),
                    "it cannot give complex numbers");
    (has_complex ? apply_to_complex_numbers : apply_to_real_numbers)(*rule, node);
  }

  ModelFile file_;
  Variables variables_{network};
  bool is_starting_ = false;  // It is in the graph that gives the variables their first values.
  std::size_t operator_count_ = 0;
  Index constant_elements_ = 0;
  bool sizes_may_vary_ = false;
  graph::FoldingBudget budget_;
};

Network import_file(Bytes bytes, const std::string& signature, const MappedFile* file) {
  const std::string source = file == nullptr ? "the model in memory" : file->path();
  if (!is_tflite(bytes)) {
    refuse_mistaken_file(bytes, source);
    fail(ErrorCode::invalid_file, source, ": this is no .tflite model");
  }
  Network network;
  blaming(source, [&] {
    require_support(bytes.size() <= importing::max_model_bytes, "its ", bytes.size(),
                    " bytes are past the 2 GiB limit");
    network = std::move(Importer(bytes, signature, file).network);
    const std::vector<std::string> problems = graph::find_problems(graph::Access::graph(network));
    require_support(problems.empty(), "this model cannot run:\n  ", join_lines(problems, "\n  "));
  });
  return network;
}

}  // namespace
}  // namespace texelnet::tflite

namespace texelnet {

Network load_tflite(const std::string& path) { return load_tflite(path, ""); }

Network load_tflite(std::span<const std::byte> bytes) { return load_tflite(bytes, ""); }

Network load_tflite(const std::string& path, const std::string& signature) {
  write_log(LogTag::model, "reading ", path);
  const MappedFile file(path);
  return tflite::import_file(file.bytes(), signature, &file);
}

Network load_tflite(std::span<const std::byte> bytes, const std::string& signature) {
  write_log(LogTag::model, "reading a .tflite model of ", bytes.size(), " bytes");
  return tflite::import_file(bytes, signature, nullptr);
}

}  // namespace texelnet
