#include "backends/reference_backend.hpp"

#include "core/text.hpp"
#include "graph/resolve.hpp"

namespace texelnet::backends {
namespace {

class Interpreted : public Compiled {
 public:
  explicit Interpreted(graph::Graph graph) : graph_(std::move(graph)) {}

  std::vector<Tensor> run(const std::vector<Tensor>& inputs) override {
    graph::Graph filled{graph_.values, {}, {}, {}};
    std::vector<int> readers = graph_.reader_counts();
    for (std::size_t i = 0; i < inputs.size(); ++i) filled.values[graph_.inputs[i].value].value = inputs[i];
    for (const graph::Node& node : graph_.nodes) {
      run_node(filled, node);
      for (int id : node.inputs) {
        if (id != graph::no_value && --readers[id] == 0) filled.values[id].value = {};
      }
    }
    std::vector<Tensor> outputs;
    for (const graph::Port& port : graph_.outputs) outputs.push_back(filled.values[port.value].value);
    return outputs;
  }

 private:
  static void run_node(graph::Graph& filled, const graph::Node& node) {
    try {
      const std::vector<Tensor> results = graph::run_reference(filled, node);
      for (std::size_t i = 0; i < results.size(); ++i) filled.values[node.outputs[i]].value = results[i];
    } catch (const Error& error) {
      fail(error.code(), node.label(), ": ", error.what());
    }
  }

  graph::Graph graph_;
};

}  // namespace

std::optional<std::string> ReferenceBackend::refusal(const graph::Graph& graph, const Settings& /*settings*/) {
  if (graph.nodes[0].definition->has_reference()) return std::nullopt;
  return "it has no CPU reference";
}

std::unique_ptr<Compiled> ReferenceBackend::compile(const graph::Graph& graph, const Settings& /*settings*/) {
  return std::make_unique<Interpreted>(graph);
}

}  // namespace texelnet::backends
