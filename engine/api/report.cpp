#include "api/report.hpp"

namespace texelnet::api {
namespace {

const char* precision_name(Precision precision) {
  return precision == Precision::fp16 ? "fp16" : precision == Precision::fp32 ? "fp32" : "auto";
}

Json describe_partition(const std::string& backend, const graph::Graph& graph,
                        const std::vector<std::string>& reasons) {
  std::vector<Json> layers;
  for (const graph::Node& node : graph.nodes) {
    layers.push_back(Json::object({{"name", node.name},
                                   {"op", node.op},
                                   {"shape", Json::array(graph.values[node.outputs[0]].shape)},
                                   {"reason", reasons[layers.size()]}}));
  }
  return Json::object({{"backend", backend}, {"layers", Json::array(layers)}});
}

Json describe_tail(const graph::Graph& graph) {
  std::vector<std::string> reasons;
  for (const graph::Node& node : graph.nodes) {
    reasons.emplace_back(node.definition->signature().runs_on_host ? "it selects by value" : "it follows a selection");
  }
  return describe_partition("host", graph, reasons);
}

Json describe_totals(const backends::DrawingReport& drawn) {
  return Json::object({{"passes", drawn.passes.size()},
                       {"draws", drawn.draws},
                       {"blended_draws", drawn.blended_draws},
                       {"programs", drawn.programs.size()},
                       {"textures", drawn.textures},
                       {"texture_bytes", drawn.texture_bytes},
                       {"tensor_bytes", drawn.tensor_bytes},
                       {"peak_live_bytes", drawn.peak_live_bytes},
                       {"input_bytes", drawn.input_bytes},
                       {"constant_bytes", drawn.constant_bytes},
                       {"shared_bytes", drawn.shared_bytes},
                       {"flops", drawn.flops}});
}

}  // namespace

Json report(const std::vector<backends::Partition>& partitions, const std::optional<backends::HostTail>& tail,
            const Settings& settings) {
  std::vector<Json> described;
  backends::DrawingReport drawn;
  for (const backends::Partition& partition : partitions) {
    described.push_back(describe_partition(partition.backend->name, partition.part.graph, partition.reasons));
    partition.compiled->add_to(drawn);
  }
  if (tail) described.push_back(describe_tail(tail->graph()));
  return Json::object({{"version", 1},
                       {"renderer", drawn.renderer},
                       {"precision", precision_name(settings.precision)},
                       {"precision_choice", settings.precision_choice.to_json()},
                       {"arithmetic", precision_name(settings.arithmetic)},
                       {"limits", settings.limits == Limits::es30_min ? "es30-min" : "device"},
                       {"partitions", Json::array(described)},
                       {"host_outputs", Json::array(tail ? tail->given_outputs() : Integers())},
                       {"passes", Json::array(drawn.passes)},
                       {"checks", Json::array(drawn.checks)},
                       {"totals", describe_totals(drawn)}});
}

}  // namespace texelnet::api
