#include "backends/reference_backend.hpp"

#include "graph/evaluate.hpp"

namespace texelnet::backends {
namespace {

class Interpreted : public Compiled {
 public:
  explicit Interpreted(graph::Graph graph) : graph_(std::move(graph)) {}

  std::vector<Tensor> run(const std::vector<Tensor>& inputs) override { return evaluate_outputs(graph_, inputs); }

 private:
  graph::Graph graph_;
};

}  // namespace

std::optional<std::string> ReferenceBackend::refusal(const graph::Graph& graph, const Settings& /*settings*/) {
  if (graph.nodes[0].definition->has_reference()) return std::nullopt;
  return "it has no CPU reference";
}

std::unique_ptr<Compiled> ReferenceBackend::compile(const graph::Graph& graph, const Settings& settings) {
  if (settings.progress) settings.progress(1);
  return std::make_unique<Interpreted>(graph);
}

}  // namespace texelnet::backends
