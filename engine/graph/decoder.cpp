// Network::decoder().

#include <algorithm>

#include "core/text.hpp"
#include "graph/control.hpp"
#include "graph/feedback.hpp"
#include "graph/graph.hpp"
#include "texelnet/layers.hpp"

namespace texelnet {
namespace {

using graph::Access;
using graph::Graph;
using graph::Port;

Tensor whole_numbers(const Integers& values) { return Tensor::from_integers({std::ssize(values)}, values); }

// Whisper's merged decoder gives the encoder's keys and values only once, and empty tensors after that.
int unless_empty(Network& network, const Port& present, const Port& past) {
  const Value count = Access::value(network, present.value).then(Layer("Size"));
  const Value has_some = count.then(Layer("Greater").operand(1, whole_numbers({0})));
  Graph& graph = Access::edit(network);
  const int chosen = graph.add_value({});
  graph.nodes.push_back({"If",
                         present.name,
                         std::make_shared<graph::Branch>(),
                         {},
                         {Access::id(has_some), present.value, past.value},
                         {chosen}});
  return chosen;
}

void keep_caches(Network& network) {
  Graph& graph = Access::edit(network);
  constexpr std::string_view start = "present";
  const std::size_t states = graph.own_states.size();
  for (std::size_t output = graph.outputs.size(); output-- > 0;) {
    const Port present = graph.outputs[output];
    const auto past = std::find_if(graph.inputs.begin(), graph.inputs.end(), [&](const Port& input) {
      if (!present.name.starts_with(start)) return false;
      const std::string rest = present.name.substr(start.size());
      return input.name == "past_key_values" + rest || input.name == "past" + rest;
    });
    if (past == graph.inputs.end()) continue;
    feed(graph, static_cast<int>(output), *past);
    graph.own_states.push_back(
        {past->name, past->value, past->grows_along ? present.value : unless_empty(network, present, *past)});
    graph.inputs.erase(past);
    graph.outputs.erase(graph.outputs.begin() + static_cast<Index>(output));
  }
  require(graph.own_states.size() > states,
          "the network is no decoder with a cache: it has no output called \"present...\" with an input called "
          "\"past...\"");
}

}  // namespace

Network Network::decoder(int top_tokens) const {
  require(top_tokens >= 0, "top_tokens cannot be ", top_tokens);
  Network result = copy();
  keep_caches(result);
  std::vector<Port>& outputs = result.edit().outputs;
  const std::size_t position = position_of("logits", outputs, "output");
  const Value last =
      Access::value(result, outputs[position].value).then(Slice(-2, -1, max_elements).named("last position"));
  outputs.erase(outputs.begin() + static_cast<Index>(position));
  std::vector<Port> others = std::exchange(outputs, {});

  if (top_tokens == 0) {
    result.output("logits", last);
  } else {
    const Value row = last.then(Layer("Squeeze").operand(1, whole_numbers({-2})));
    const std::vector<Value> best =
        top_tokens == 1 ? std::vector{row.then(ReduceMax({-1})), row.then(ArgMax(-1))}
                        : row.then_all(Layer("TopK").operand(1, whole_numbers({top_tokens})).outputs(2));
    result.output("top_tokens", best[1]);
    result.output("top_logits", best[0]);
  }
  outputs.insert(outputs.end(), others.begin(), others.end());
  return result;
}

}  // namespace texelnet
