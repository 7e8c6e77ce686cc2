#include "graph/resolve.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/folding_budget.hpp"
#include "graph/problems.hpp"

namespace texelnet::graph {
namespace {

// A second or two.
constexpr Index max_folding_steps = Index{1} << 28;

// Post-processing takes far fewer. More would mean that part of the network itself had left the GPU.
constexpr Index max_tail_steps = Index{1} << 24;

bool is_open(const Shape& shape) { return std::find(shape.begin(), shape.end(), any_size) != shape.end(); }

// Walks the nodes in order. It carries on past a failure, so that one message can list them all.
class Resolver {
 public:
  explicit Resolver(Graph& graph)
      : graph_(graph),
        sized_(graph.values.size(), true),
        varies_(graph.values.size()),
        starts_(graph.values.size()),
        stands_for_(graph.values.size()) {
    std::iota(stands_for_.begin(), stands_for_.end(), 0);
    graph_.drop_unused_nodes();
    for (const Operand& operand : graph_.values) budget_.add_given(static_cast<Index>(operand.value.size()));
    for (const Port& port : graph_.inputs) {
      Operand& input = graph_.values[port.value];
      sized_[port.value] = !is_open(input.shape);
      if (sized_[port.value] && element_count(input.shape) == 0) input.value = empty_tensor(input);
      varies_[port.value] = !input.value;
    }
    for (Node& node : graph_.nodes) {
      for (int& id : node.inputs) id = id == no_value ? id : stands_for_[id];
      place(node);
      if (!take_branch(node)) visit(node);
      if (changes_nothing(node)) stands_for_[node.outputs[0]] = node.inputs[0];
    }
    for (Port& port : graph_.outputs) port.value = stands_for_[port.value];
    // What the tail has folded is right only for the longest lengths.
    for (std::size_t id = 0; id < starts_.size(); ++id) {
      if (starts_[id] != nullptr) graph_.values[id].value = {};
    }
    graph_.drop_unused_nodes();
    list_problems();
  }

  std::vector<std::string> problems;
  ErrorCode code = ErrorCode::invalid_argument;

 private:
  // Decides whether the node is in the tail.
  void place(Node& node) {
    const Node* start = nullptr;
    for (int id : node.inputs) {
      if (id == no_value || start != nullptr) continue;
      start = varies_[id] && node.definition->signature().runs_on_host ? &node : starts_[id];
    }
    node.on_host = start != nullptr;
    for (int id : node.outputs) starts_[id] = start;
  }

  bool take_branch(const Node& node) {
    if (!node.definition->signature().is_branch || graph_.values[node.inputs[0]].value.size() != 1) return false;
    const int taken = node.inputs[graph_.call_of(node).integers(0)[0] != 0 ? 1 : 2];
    const int output = node.outputs[0];
    if (starts_[node.inputs[0]] == nullptr) {
      stands_for_[output] = taken;
    } else {
      // It depends on a length, so each frame decides anew.
      graph_.values[output] = graph_.values[taken];
      sized_[output] = sized_[taken];
      varies_[output] = varies_[taken];
    }
    return true;
  }

  bool changes_nothing(const Node& node) const {
    return node.definition->signature().only_adapts && sized_[node.outputs[0]] &&
           graph_.values[node.outputs[0]].type == graph_.values[node.inputs[0]].type;
  }

  // Only of the nodes that are left: a branch that is not taken need not make sense.
  void list_problems() {
    const auto is_sized = [&](const Port& port) { return sized_[port.value]; };
    if (std::all_of(graph_.outputs.begin(), graph_.outputs.end(), is_sized)) {
      for (int id : failed_at_longest_) failures_.erase(id);
    }
    std::vector<Problem> found;
    for (const Node& node : graph_.nodes) {
      const auto failure = failures_.find(node.outputs[0]);
      if (failure == failures_.end()) continue;
      found.push_back({&node, failure->second.what()});
      if (failure->second.code() == ErrorCode::unsupported) code = ErrorCode::unsupported;
    }
    problems = describe_problems(found);
  }

  void visit(const Node& node) {
    const Signature signature = node.definition->signature();
    bool sized = true;
    bool varies = false;
    for (int id : node.inputs) {
      sized = sized && (id == no_value || sized_[id]);
      varies = varies || (id != no_value && varies_[id] && !signature.reads_only_shapes);
    }
    bool is_checked = false;
    try {
      check(node, signature);
      is_checked = true;
      if (sized) infer(node, varies || !node.definition->has_reference());
    } catch (const Error& error) {
      failures_.emplace(node.outputs[0], error);
      const bool may_suit_other_lengths = node.on_host && is_checked && error.code() == ErrorCode::invalid_argument;
      if (may_suit_other_lengths) failed_at_longest_.push_back(node.outputs[0]);
      for (int id : node.outputs) graph_.values[id].value = {};
      sized = false;
    }
    for (int id : node.outputs) {
      sized_[id] = sized;
      varies_[id] = sized ? !graph_.values[id].value : varies;
    }
  }

  void check(const Node& node, const Signature& signature) const {
    const int count = static_cast<int>(node.inputs.size());
    require(count <= signature.max_inputs, "it takes at most ", signature.max_inputs, " inputs, not ", count);
    const int required =
        signature.max_inputs == Signature::many ? std::max(count, signature.min_inputs) : signature.min_inputs;
    for (int i = 0; i < std::max(count, required); ++i) {
      const bool given = i < count && node.inputs[i] != no_value;
      require(given || i >= required, "input ", i, " is missing");
      const auto& constants = signature.constant_inputs;
      const bool must_be_constant = signature.folds_only || std::count(constants.begin(), constants.end(), i) != 0;
      require_support(!given || !must_be_constant || !varies_[node.inputs[i]], "input ", i,
                      " must be a constant, but it depends on the values of the network's inputs");
    }
    node.definition->check(node.attributes);
    require_unless_on_host(node, node.definition->has_reference() && !node.op.starts_with("Conv"));
  }

  void require_unless_on_host(const Node& node, bool suits_host) const {
    if (!node.on_host || suits_host) return;
    fail(ErrorCode::unsupported, "it comes after ", starts_[node.outputs[0]]->label(),
         ", and only light post-processing may follow that on the host");
  }

  void infer(const Node& node, bool varies) {
    infer_outputs(graph_, node);
    for (int id : node.outputs) {
      const Shape& shape = graph_.values[id].shape;
      require_support(!varies || rank_of(shape) <= max_rank, "its output of shape ", shape, " has more than ", max_rank,
                      " axes");
    }
    const auto is_empty = [&](int id) { return element_count(graph_.values[id].shape) == 0; };
    if (std::all_of(node.outputs.begin(), node.outputs.end(), is_empty)) return;
    const double steps = node.definition->steps(graph_.call_of(node), graph_.values[node.outputs[0]].shape);
    require_unless_on_host(node, steps <= max_tail_steps);
    if (varies) return;
    require_support(steps <= max_folding_steps, "it reads only constants, and computing it is past the limit of ",
                    max_folding_steps, " steps");
    for (int id : node.outputs) budget_.add_folded(element_count(graph_.values[id].shape));
    fill_outputs(graph_, node);
  }

  Graph& graph_;
  FoldingBudget budget_;
  std::vector<bool> sized_;
  std::vector<bool> varies_;
  std::vector<const Node*> starts_;  // For a value of the tail, a layer such as NonZero that it depends on.
  std::vector<int> stands_for_;
  std::vector<int> failed_at_longest_;  // Nodes of the tail that may lie in a branch for shorter lengths.
  std::map<int, Error> failures_;       // By the node's first output.
};

void apply_shape(Graph& graph, const std::string& name, const Shape& given) {
  Shape& declared = graph.values[graph.inputs[position_of(name, graph.inputs, "input")].value].shape;
  const auto fits = [](Index size, Index wanted) { return size == any_size || size == wanted; };
  require(std::equal(declared.begin(), declared.end(), given.begin(), given.end(), fits), "the input \"", name,
          "\" has shape ", declared, ", which ", given, " does not fit");
  declared = given;
}

}  // namespace

Graph resolve(const Graph& graph, const std::map<std::string, Shape>& shapes) {
  require(!graph.outputs.empty(), "the network has no outputs");
  Graph resolved = graph;
  for (const auto& [name, shape] : shapes) apply_shape(resolved, name, shape);
  for (const Port& port : resolved.inputs) {
    const Shape& shape = resolved.values[port.value].shape;
    require(!is_open(shape), "the input \"", port.name, "\" has open sizes (", shape, "): give its shape");
    require_support(rank_of(shape) <= max_rank, "the input \"", port.name, "\" has more than ", max_rank, " axes");
  }
  const Resolver resolver(resolved);
  if (!resolver.problems.empty()) fail(resolver.code, join_lines(resolver.problems, "\n"));
  return resolved;
}

std::vector<std::string> find_problems(const Graph& graph) {
  Graph scratch = graph;
  return Resolver(scratch).problems;
}

}  // namespace texelnet::graph
