#include "graph/division.hpp"

#include <algorithm>
#include <set>

#include "core/elements.hpp"
#include "graph/host_layers.hpp"
#include "graph/resolve.hpp"

namespace texelnet::graph {
namespace {

Operand as_declared(const Operand& operand) {
  Operand declared{operand.sizes, operand.type};
  for (Size& size : declared.sizes) size = size.is_open() ? any_size : size.usual();
  return declared;
}

const char* reason_to_stop(const Node& node) {
  const Signature signature = node.definition->signature();
  if (signature.runs_on_host) return "it selects by value";
  return signature.is_branch ? "its condition is computed" : "its sizes are computed";
}

// Fills a Division in.
class Divider {
 public:
  Divider(Division& division, Graph sized, const std::vector<Whereabouts>& inputs)
      : division_(division), inputs_(inputs), resolution_(std::move(sized)), graph_(resolution_.graph) {}

  void run() {
    resolution_.require_no_problems();
    for (const Port& port : graph_.outputs) {
      outputs_.push_back(port.value);
      const bool is_settled = resolution_.is_settled[port.value];
      division_.output_operands.push_back(is_settled ? std::optional(graph_.values[port.value]) : std::nullopt);
    }
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) positions_[graph_.inputs[i].value] = i;
    is_on_host_.resize(graph_.nodes.size());
    if (!resolution_.waiting.empty()) cut();
    if (!division_.rest) {
      division_.outputs = outputs_;
      for (const Port& port : graph_.outputs) {
        if (is_from_head(port.value, true)) give_out(port);
      }
    }
    finish_head();
  }

 private:
  void cut() {
    if (std::optional<std::vector<bool>> early = layers_before_the_device(resolution_, inputs_)) {
      is_on_host_ = std::move(*early);
      has_head_ = false;
    } else if (!take_tail()) {
      is_on_host_ = layers_after_a_readback(resolution_);
      const auto is_ready_loop = [&](int number) {
        return graph_.nodes[number].definition->as_loop() != nullptr &&
               resolution_.demands_of(graph_.nodes[number]).empty();
      };
      const auto loop = std::find_if(resolution_.waiting.begin(), resolution_.waiting.end(), is_ready_loop);
      if (loop != resolution_.waiting.end()) division_.loop = graph_.nodes[*loop];
    }

    std::vector<int> later = division_.host.is_tail ? std::vector<int>() : make_rest();
    if (division_.loop) later.insert(later.end(), division_.loop->inputs.begin(), division_.loop->inputs.end());
    if (!division_.host.is_tail) division_.host = host_step(graph_, is_on_host_, later);
    std::erase_if(later, [&](int id) { return is_made_here_[id]; });
    // A demand that no host layer computes is read back as it is.
    for (const int id : decisive_) {
      if (has_head_ && !is_made_here_[id]) division_.host.reads.push_back(id);
    }
    list_stops();
    for (const int id : later) {
      if (is_from_head(id, false)) give_out({.name = name_of(id), .value = id, .is_inner = true, .goes_on = true});
    }
    for (const int id : division_.host.reads) {
      if (is_from_head(id, false)) give_out({.name = name_of(id), .value = id, .is_inner = true});
    }
  }

  // The nodes that the outputs need, up to the values that are there already.
  template <class IsThere>
  std::vector<bool> nodes_after(const IsThere& is_there) const {
    std::vector<bool> is_needed(graph_.values.size());
    for (const int id : outputs_) is_needed[id] = true;
    std::vector<bool> flags(graph_.nodes.size());
    for (std::size_t number = flags.size(); number-- > 0;) {
      const Node& node = graph_.nodes[number];
      flags[number] =
          std::any_of(node.outputs.begin(), node.outputs.end(), [&](int id) { return is_needed[id] && !is_there(id); });
      for (const int id : node.inputs) {
        if (flags[number] && id != no_value) is_needed[id] = true;
      }
    }
    return flags;
  }

  // What follows a selection stays on the host if it is light, which spares a second readback.
  bool take_tail() {
    const auto selects = [&](int number) { return graph_.nodes[number].definition->signature().runs_on_host; };
    if (!std::all_of(resolution_.waiting.begin(), resolution_.waiting.end(), selects)) return false;
    const std::vector<bool> flags = nodes_after([&](int id) { return resolution_.is_settled[id]; });
    HostStep step = host_step(graph_, flags, outputs_);
    const std::optional<std::vector<Operand>> bounds = bounds_as_tail(step, graph_);
    if (!bounds) return false;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const auto result = std::find(step.results.begin(), step.results.end(), outputs_[i]);
      if (result != step.results.end()) division_.output_operands[i] = (*bounds)[result - step.results.begin()];
    }
    for (const int id : step.results) is_made_here_[id] = true;
    step.is_tail = true;
    division_.host = std::move(step);
    return true;
  }

  // Gives the values that the rest reads.
  std::vector<int> make_rest() {
    for (std::size_t number = 0; number < graph_.nodes.size(); ++number) {
      const Node& node = graph_.nodes[number];
      const bool runs_here = is_on_host_[number] || (division_.loop && division_.loop->outputs == node.outputs);
      for (const int id : node.outputs) is_made_here_[id] = runs_here;
    }
    for (const int number : resolution_.waiting) {
      for (const int id : resolution_.demands_of(graph_.nodes[number])) {
        const bool is_given = positions_.count(id) != 0 && inputs_[positions_.at(id)] == Whereabouts::host;
        if (has_head_ || is_made_here_[id] || is_given) decisive_.insert(id);
      }
    }
    const auto is_there = [&](int id) {
      return is_made_here_[id] || graph_.values[id].value || positions_.count(id) != 0 ||
             (has_head_ && resolution_.is_settled[id]);
    };
    const std::vector<bool> flags = nodes_after(is_there);

    Graph rest{std::vector<Operand>(graph_.values.size()), {}, {}, graph_.outputs};
    std::set<int> reads(outputs_.begin(), outputs_.end());
    for (std::size_t number = 0; number < flags.size(); ++number) {
      if (!flags[number]) continue;
      const Node& node = rest.nodes.emplace_back(graph_.nodes[number]);
      reads.insert(node.inputs.begin(), node.inputs.end());
    }
    std::vector<int> crossing;
    for (const int id : reads) {
      if (id == no_value || !is_there(id)) continue;
      if (graph_.values[id].value && !is_made_here_[id]) {
        rest.values[id] = operand_of(graph_.values[id].value);
      } else {
        rest.inputs.push_back(port_of_rest(id));
        rest.values[id] = rest.inputs.back().has_any_shape ? Operand{{any_size}} : as_declared(graph_.values[id]);
        crossing.push_back(id);
      }
    }
    if (!rest.nodes.empty()) division_.rest = std::move(rest);
    return crossing;
  }

  Port port_of_rest(int id) const {
    Port port{.name = name_of(id), .value = id, .is_inner = true};
    if (positions_.count(id) != 0) port = graph_.inputs[positions_.at(id)];
    port.has_any_shape = !resolution_.is_settled[id];
    port.decides = port.decides || decisive_.count(id) != 0;
    return port;
  }

  std::string name_of(int id) const {
    return makers_[id] >= 0 ? graph_.nodes[makers_[id]].name : graph_.inputs[positions_.at(id)].name;
  }

  void list_stops() {
    const std::vector<int>& reads = division_.host.reads;
    const auto is_on_device = [&](int id) {
      return !graph_.values[id].is_known() &&
             (positions_.count(id) == 0 || inputs_[positions_.at(id)] != Whereabouts::host);
    };
    if (division_.host.is_tail || std::none_of(reads.begin(), reads.end(), is_on_device)) return;
    for (const int number : resolution_.waiting) {
      const Node& node = graph_.nodes[number];
      if (node.definition->as_loop() != nullptr && resolution_.demands_of(node).empty()) continue;
      // Each output of an If is a node.
      if (!division_.stops.empty() && division_.stops.back().name == node.name) continue;
      division_.stops.push_back({node.name, node.op, reason_to_stop(node)});
    }
  }

  // Whether the head must give a value that is needed afterwards. If the sizes alone give it, this notes that.
  bool is_from_head(int id, bool is_output) {
    if (is_made_here_[id]) return false;
    if (graph_.values[id].is_known()) {
      if (listed_.insert(id).second) division_.known.push_back({id, graph_.values[id]});
      return false;
    }
    if (positions_.count(id) == 0) return true;
    const std::size_t position = positions_.at(id);
    return (is_output && !graph_.inputs[position].is_inner && !graph_.inputs[position].is_hidden) ||
           (has_head_ && inputs_[position] == Whereabouts::fleeting);
  }

  void give_out(const Port& port) {
    std::vector<Port>& given = division_.head.outputs;
    const auto [entry, is_new] = head_positions_.try_emplace(port.value, static_cast<int>(given.size()));
    if (is_new) given.push_back(port);
    given[entry->second].is_inner = given[entry->second].is_inner || port.is_inner;
    given[entry->second].goes_on = given[entry->second].goes_on || port.goes_on;
  }

  void finish_head() {
    Graph& head = division_.head;
    head.trace = graph_.trace;
    if (head.outputs.empty()) return;
    head.values = graph_.values;
    head.nodes = graph_.nodes;
    head.drop_unused_nodes();
    const std::vector<int> readers = head.reader_counts();
    for (Port port : graph_.inputs) {
      if (readers[port.value] == 0 || head.values[port.value].is_known()) continue;
      const auto next = port.is_fed() ? head_positions_.find(outputs_[port.fed_by]) : head_positions_.end();
      port.fed_by = next == head_positions_.end() ? -1 : next->second;
      head.inputs.push_back(std::move(port));
    }
    for (const Port& port : graph_.inputs) {
      const auto next = port.is_fed() ? head_positions_.find(outputs_[port.fed_by]) : head_positions_.end();
      if (next != head_positions_.end()) head.outputs[next->second].goes_on = true;
    }
    for (std::size_t id = 0; id < readers.size(); ++id) {
      const Sizes& sizes = head.values[id].sizes;
      if (readers[id] > 0 && sizes.is_open()) division_.counts.push_back(element_count(sizes));
    }
  }

  Division& division_;
  const std::vector<Whereabouts>& inputs_;
  const Resolution resolution_;
  const Graph& graph_;
  const std::vector<int> makers_ = graph_.makers();
  std::vector<int> outputs_;
  std::map<int, std::size_t> positions_;  // Of the graph's inputs, by their values.
  std::map<int, int> head_positions_;     // Of the head's outputs, likewise.
  std::vector<bool> is_on_host_;
  std::vector<bool> is_made_here_ = std::vector<bool>(graph_.values.size());  // By the host step or the loop.
  std::set<int> decisive_;
  std::set<int> listed_;
  bool has_head_ = true;
};

bool is_same_constant(const Tensor& a, const Tensor& b) {
  if (!a || !b) return !a && !b;
  if (detail::TensorAccess::serial_number(a) == detail::TensorAccess::serial_number(b)) return true;
  const std::span<const std::byte> first = detail::TensorAccess::packed(a);
  const std::span<const std::byte> second = detail::TensorAccess::packed(b);
  return std::equal(first.begin(), first.end(), second.begin(), second.end());
}

}  // namespace

Division::Division(Graph sized, const std::vector<Whereabouts>& inputs) {
  Divider(*this, std::move(sized), inputs).run();
}

bool Division::gives_from_tail(std::size_t output) const {
  return host.is_tail && output < outputs.size() &&
         std::count(host.results.begin(), host.results.end(), outputs[output]) != 0;
}

bool is_same_rest(const Graph& a, const Graph& b) {
  const auto same_node = [](const Node& x, const Node& y) { return x.inputs == y.inputs && x.outputs == y.outputs; };
  const auto same_port = [](const Port& x, const Port& y) { return x.value == y.value && x.decides == y.decides; };
  const auto same_value = [](const Operand& x, const Operand& y) {
    return x.sizes == y.sizes && x.type == y.type && is_same_constant(x.value, y.value);
  };
  const auto all = [](const auto& x, const auto& y, const auto& same) {
    return std::equal(x.begin(), x.end(), y.begin(), y.end(), same);
  };
  return all(a.nodes, b.nodes, same_node) && all(a.inputs, b.inputs, same_port) &&
         all(a.outputs, b.outputs, same_port) && all(a.values, b.values, same_value);
}

}  // namespace texelnet::graph
