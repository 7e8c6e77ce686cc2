#include "graph/resolve.hpp"

#include <algorithm>
#include <numeric>

#include "core/data_type.hpp"
#include "core/text.hpp"
#include "graph/control.hpp"
#include "graph/evaluate.hpp"
#include "graph/folding_budget.hpp"
#include "graph/own_states.hpp"
#include "graph/problems.hpp"
#include "graph/walk.hpp"

namespace texelnet::graph {
namespace {

// A second or two.
constexpr Index max_folding_steps = Index{1} << 28;

// Of a constant input that changes from frame to frame.
constexpr Index most_deciding_elements = 64;

// Sizes that stay below this cannot overflow in the next step of arithmetic.
constexpr double largest_followed_size = 0x1p31;

bool lacks_sizes(const Operand& input) {
  return std::any_of(input.sizes.begin(), input.sizes.end(), [](const Size& size) { return size.usual() == any_size; });
}

bool is_short_list(const Operand& operand) {
  return !is_floating(operand.type) && !operand.sizes.is_open() &&
         element_count(operand.shape()) <= most_followed_numbers;
}

bool suits_type(const Sizes& numbers, DataType type) {
  const Range range = range_of(type);
  const auto lowest = static_cast<Index>(std::max(range.lowest, -largest_followed_size));
  const auto highest = static_cast<Index>(std::min(range.highest, largest_followed_size));
  return std::all_of(numbers.begin(), numbers.end(), [&](const Size& number) {
    return (type == DataType::int64 && !number.is_open()) || (number >= lowest && number <= highest);
  });
}

// Numbers that are all fixed, or have turned out to be, are a constant.
void fold_fixed_numbers(Operand& operand) {
  if (operand.numbers.empty() || operand.numbers.is_open()) return;
  operand = operand_of(Tensor::from_integers(operand.shape(), operand.numbers.fixed()).cast(operand.type));
}

void check_call(const Node& node, const Signature& signature) {
  const int count = static_cast<int>(node.inputs.size());
  require(count <= signature.max_inputs, "it takes at most ", signature.max_inputs, " inputs, not ", count);
  const int required =
      signature.max_inputs == Signature::many ? std::max(count, signature.min_inputs) : signature.min_inputs;
  for (int i = 0; i < required; ++i) require(i < count && node.inputs[i] != no_value, "input ", i, " is missing");
  node.definition->check(node.attributes);
}

// Fills a Resolution in. It carries on past a failure, so that one message can list them all.
class Resolver {
 public:
  Resolver(Resolution& result, Resolution::Selections selections)
      : result_(result), graph_(result.graph), selections_(selections), stands_for_(graph_.values.size()) {
    std::iota(stands_for_.begin(), stands_for_.end(), 0);
  }

  void run() {
    graph_.drop_unused_nodes();
    for (const Operand& operand : graph_.values) {
      budget_.add_given(static_cast<Index>(operand.value.size()));
      result_.is_settled.push_back(operand.is_known());
    }
    for (const Port& port : graph_.inputs) start(port);
    walk_needed(
        graph_, [&](const Node& branch) { return taken_input(branch); }, [&](int number) { visit(number); });

    for (Node& node : graph_.nodes) see_through_aliases(node);
    for (Port& port : graph_.outputs) port.value = stands_for_[port.value];
    list_problems();
  }

 private:
  void start(const Port& port) {
    Operand& input = graph_.values[port.value];
    result_.is_settled[port.value] = !lacks_sizes(input);
    const auto is_zero = [](const Size& size) { return surely_equal(size, 0); };
    if (!lacks_sizes(input) && std::any_of(input.sizes.begin(), input.sizes.end(), is_zero))
      input.value = empty_tensor(input);
  }

  void see_through_aliases(Node& node) const {
    for (int& id : node.inputs) id = id == no_value ? id : stands_for_[id];
  }

  std::optional<int> taken_input(const Node& branch) const {
    const int condition = stands_for_[branch.inputs[0]];
    const Operand& operand = graph_.values[condition];
    if (!result_.is_settled[condition] || !operand.is_known() || element_count(operand.sizes) != 1) return std::nullopt;
    return is_true(operand) ? 1 : 2;
  }

  void visit(int number) {
    Node& node = graph_.nodes[number];
    graph_.start_on(node);
    see_through_aliases(node);
    const Signature signature = node.definition->signature();
    if (const std::optional<int> side = signature.is_branch ? taken_input(node) : std::nullopt) {
      stands_for_[node.outputs[0]] = node.inputs[*side];
      return;
    }
    const auto is_ready = [&](int id) { return id == no_value || result_.is_settled[id]; };
    if (!std::all_of(node.inputs.begin(), signature.is_branch ? node.inputs.begin() + 1 : node.inputs.end(), is_ready))
      return;
    try {
      check_call(node, signature);
      if (must_wait(node, signature)) return result_.waiting.push_back(number);
      settle(node, signature);
    } catch (const Error& error) {
      failures_.emplace(node.outputs[0], error);
      for (int id : node.outputs) graph_.values[id] = {};
      return;
    }
    for (int id : node.outputs) result_.is_settled[id] = true;
    if (signature.only_adapts && graph_.values[node.outputs[0]].type == graph_.values[node.inputs[0]].type) {
      stands_for_[node.outputs[0]] = node.inputs[0];
    }
  }

  bool must_wait(const Node& node, const Signature& signature) {
    for (int id : node.inputs) {
      if (id != no_value) fold_fixed_numbers(graph_.values[id]);
    }
    if (signature.is_branch) require(graph_.call_of(node).is_single(0), "its condition must have one element");
    const std::vector<int> demands = result_.demands_of(node);
    for (const int id : demands) {
      const Operand& operand = graph_.values[id];
      const bool can_decide = !is_floating(operand.type) || signature.takes_real_sizes || signature.is_branch;
      require_support(can_decide && element_count(operand.sizes.usual()) <= most_deciding_elements, "input ",
                      std::find(node.inputs.begin(), node.inputs.end(), id) - node.inputs.begin(),
                      " must be a constant, but it depends on the values of the network's inputs");
    }
    const bool selects =
        signature.runs_on_host && selections_ == Resolution::Selections::wait && !reads_constants(node);
    return !demands.empty() || selects || node.definition->as_loop() != nullptr;
  }

  bool reads_constants(const Node& node) const {
    return std::all_of(node.inputs.begin(), node.inputs.end(),
                       [&](int id) { return id == no_value || graph_.values[id].value; });
  }

  void settle(const Node& node, const Signature& signature) {
    infer_outputs(graph_, node);
    const auto is_known = [&](int id) { return graph_.values[id].is_known(); };
    if (std::all_of(node.outputs.begin(), node.outputs.end(), is_known) || follow_sizes(node, signature)) return;

    if (!signature.reads_only_shapes && !(reads_constants(node) && node.definition->has_reference())) {
      for (int id : node.outputs) {
        const Sizes& shape = graph_.values[id].sizes;
        require_support(rank_of(shape) <= max_rank, "its output of shape ", shape, " has more than ", max_rank,
                        " axes");
      }
      return;
    }
    require_support(
        node.definition->steps(graph_.call_of(node), graph_.values[node.outputs[0]].sizes) <= max_folding_steps,
        "it reads only constants, and computing it is past the limit of ", max_folding_steps, " steps");
    for (int id : node.outputs) budget_.add_folded(element_count(graph_.values[id].shape()));
    fill_outputs(graph_, node);
  }

  bool follow_sizes(const Node& node, const Signature& signature) {
    const auto is_followed = [&](int id) {
      return id == no_value || (graph_.values[id].is_known() && is_short_list(graph_.values[id]));
    };
    if (!signature.reads_only_shapes &&
        (reads_constants(node) || !std::all_of(node.inputs.begin(), node.inputs.end(), is_followed))) {
      return false;
    }
    std::vector<Operand> outputs;
    for (int id : node.outputs) outputs.push_back(graph_.values[id]);
    if (!std::all_of(outputs.begin(), outputs.end(), is_short_list)) return false;
    const std::optional<std::vector<Sizes>> results = node.definition->follow_sizes(graph_.call_of(node), outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!results || !suits_type(results->at(i), outputs[i].type)) return false;
    }
    for (std::size_t i = 0; results && i < outputs.size(); ++i) {
      graph_.values[node.outputs[i]].numbers = (*results)[i];
      fold_fixed_numbers(graph_.values[node.outputs[i]]);
    }
    return true;
  }

  // Of a node that is not settled, only what needs no sizes can be checked yet.
  void list_problems() {
    std::vector<bool> is_needed(graph_.values.size());
    for (const Port& port : graph_.outputs) is_needed[port.value] = true;
    std::vector<Problem> found;
    for (auto node = graph_.nodes.rbegin(); node != graph_.nodes.rend(); ++node) {
      if (std::none_of(node->outputs.begin(), node->outputs.end(), [&](int id) { return is_needed[id]; })) continue;
      for (int id : node->inputs) {
        if (id != no_value) is_needed[id] = true;
      }
      try {
        if (const auto failure = failures_.find(node->outputs[0]); failure != failures_.end()) throw failure->second;
        if (!result_.is_settled[node->outputs[0]]) check_call(*node, node->definition->signature());
      } catch (const Error& error) {
        found.push_back({&*node, error.what()});
        if (error.code() == ErrorCode::unsupported) result_.code = ErrorCode::unsupported;
      }
    }
    std::reverse(found.begin(), found.end());
    result_.problems = describe_problems(found);
  }

  Resolution& result_;
  Graph& graph_;
  Resolution::Selections selections_;
  FoldingBudget budget_;
  std::vector<int> stands_for_;
  std::map<int, Error> failures_;  // By the node's first output.
};

}  // namespace

Resolution::Resolution(Graph given, Selections selections) : graph(std::move(given)) {
  Resolver(*this, selections).run();
}

void Resolution::require_no_problems() const {
  require(!graph.outputs.empty(), "the network has no outputs");
  for (const Port& port : graph.inputs) {
    require_support(rank_of(graph.values[port.value].sizes) <= max_rank, "the input \"", port.name, "\" has more than ",
                    max_rank, " axes");
  }
  if (!problems.empty()) fail(code, join_lines(problems, "\n"));
}

std::vector<int> Resolution::demands_of(const Node& node) const {
  std::vector<int> demands;
  const Positions constants = node.definition->signature().constant_inputs;
  for (int position = 0; position < std::ssize(node.inputs); ++position) {
    const int id = node.inputs[position];
    if (constants.contains(position) && id != no_value && !graph.values[id].is_known()) demands.push_back(id);
  }
  return demands;
}

bool leaves_sizes_open(const Graph& graph) {
  return std::any_of(graph.inputs.begin(), graph.inputs.end(),
                     [&](const Port& port) { return lacks_sizes(graph.values[port.value]); });
}

void pin_sizes(Graph& graph) {
  for (Operand& operand : graph.values) {
    operand.sizes = operand.sizes.fixed();
    operand.numbers = operand.numbers.fixed();
    fold_fixed_numbers(operand);
  }
}

Graph resolve(const Graph& graph, const std::map<std::string, Shape>& shapes) {
  Graph sized = graph;
  for (const auto& [name, shape] : shapes) {
    const Port& input = graph.inputs[position_of(name, graph.inputs, "input")];
    require_fitting_shape(graph, input, shape);
    sized.values[input.value].sizes = shape;
  }
  for (const Port& port : sized.inputs) {
    const Operand& input = sized.values[port.value];
    require(!lacks_sizes(input), "the input \"", port.name, "\" has open sizes (", input.sizes, "): give its shape");
  }
  Resolution resolution(std::move(sized));
  resolution.require_no_problems();
  resolution.graph.drop_unused_nodes();
  return std::move(resolution.graph);
}

std::vector<std::string> find_problems(const Graph& graph) {
  Settings unused;
  return Resolution(with_own_states(graph, unused)).problems;
}

}  // namespace texelnet::graph
