#include "formats/importing/loops.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "core/text.hpp"
#include "graph/control.hpp"
#include "layers/random.hpp"

namespace texelnet::importing {
namespace {

using graph::Access;
using graph::Graph;

// Makes a graph of its own from the layers that one turn has added to a network.
class BodyMaker {
 public:
  explicit BodyMaker(const Graph& whole) : whole_(whole) {}

  void add_input(int id, const std::string& name) { body.inputs.push_back({name, add_value(id, {{any_size}})}); }

  void add_node(graph::Node node) {
    for (int& id : node.inputs) id = id == graph::no_value ? id : own_id(id, node.name);
    for (int& id : node.outputs) id = add_value(id, {});
    body.nodes.push_back(std::move(node));
  }

  void add_output(int id, const std::string& name) { body.outputs.push_back({name, own_id(id, name)}); }

  Graph body;
  std::vector<int> captured;  // The network's values that have become its last inputs.

 private:
  int add_value(int id, graph::Operand operand) {
    body.values.push_back(std::move(operand));
    return own_ids_[id] = static_cast<int>(body.values.size()) - 1;
  }

  int own_id(int id, const std::string& reader) {
    if (own_ids_.count(id) != 0) return own_ids_[id];
    if (whole_.values[id].value) return add_value(id, whole_.values[id]);
    captured.push_back(id);
    add_input(id, "to " + reader);
    return own_ids_[id];
  }

  const Graph& whole_;
  std::map<int, int> own_ids_;
};

// Takes out the layers that cannot run outside the loop. The importer may yet use the others again.
void drop_readers_of(std::set<int> ids, std::vector<graph::Node>& nodes, std::size_t first) {
  const auto is_listed = [&](int id) { return ids.count(id) != 0; };
  std::size_t kept = first;
  for (std::size_t i = first; i < nodes.size(); ++i) {
    if (std::any_of(nodes[i].inputs.begin(), nodes[i].inputs.end(), is_listed)) {
      ids.insert(nodes[i].outputs.begin(), nodes[i].outputs.end());
    } else {
      std::swap(nodes[kept++], nodes[i]);
    }
  }
  nodes.resize(kept);
}

}  // namespace

Symbol truth() { return {Tensor({}, {1}).cast(DataType::boolean)}; }

Symbols add_loop(Builder& builder, const Symbol& most_turns, const Symbol& condition, const Symbols& carried,
                 const Turn& turn) {
  Network& network = builder.network();
  Graph& whole = Access::edit(network);
  const std::size_t first_node = whole.nodes.size();
  BodyMaker maker(whole);

  Symbols stand_ins;
  std::set<int> stand_in_ids;
  for (std::size_t i = 0; i <= carried.size(); ++i) {
    whole.values.emplace_back();
    const int id = static_cast<int>(whole.values.size()) - 1;
    stand_ins.push_back({.value = Access::value(network, id)});
    stand_in_ids.insert(id);
    maker.add_input(id, i == 0 ? "turn" : text("carried value ", i - 1));
  }
  const Symbols next = turn(stand_ins[0], {stand_ins.begin() + 1, stand_ins.end()});
  const auto is_given = [](const Symbol& symbol) { return static_cast<bool>(symbol); };
  require(next.size() == stand_ins.size() && std::all_of(next.begin(), next.end(), is_given) &&
              std::all_of(carried.begin(), carried.end(), is_given),
          "a value that it carries is missing");

  for (graph::Node& node : std::span(whole.nodes).subspan(first_node)) {
    // Each turn gets other random numbers.
    if (node.definition == layers::random_fractions()) node.inputs.push_back(Access::id(stand_ins[0].value));
    maker.add_node(node);
  }
  for (std::size_t i = 0; i < next.size(); ++i) {
    const Value value = next[i].constant ? network.constant(next[i].constant) : next[i].value;
    maker.add_output(Access::id(value), i == 0 ? "condition" : text("carried value ", i - 1));
  }
  drop_readers_of(stand_in_ids, whole.nodes, first_node);

  Symbols inputs{most_turns ? most_turns : Symbol{Tensor::from_integers({}, {std::numeric_limits<Index>::max()})},
                 condition ? condition : truth()};
  inputs.insert(inputs.end(), carried.begin(), carried.end());
  for (const int id : maker.captured) inputs.push_back({.value = Access::value(network, id)});
  require(!carried.empty(), "it gives nothing");
  PrivateLayer loop("Loop", std::make_shared<graph::Loop>(std::move(maker.body)));
  return builder.apply_all(loop.outputs(static_cast<int>(carried.size())), inputs);
}

}  // namespace texelnet::importing
