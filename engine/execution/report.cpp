#include "execution/report.hpp"
#include <algorithm>

namespace texelnet::execution {
namespace {

const char* precision_name(Precision precision) { return precision_names.at(static_cast<int>(precision)); }

Json describe_partition(const std::string& backend, const graph::Graph& graph,
                        const std::vector<std::string>& reasons) {
  std::vector<Json> layers;
  for (const graph::Node& node : graph.nodes) {
    layers.push_back(Json::object({{"name", node.name},
                                   {"op", node.op},
                                   {"shape", Json::array(graph.values[node.outputs[0]].sizes.usual())},
                                   {"reason", reasons[layers.size()]}}));
  }
  return Json::object({{"backend", backend}, {"layers", Json::array(layers)}});
}

Json describe_host_step(const graph::HostStep& step) {
  std::vector<std::string> reasons;
  for (const graph::Node& node : step.graph.nodes) {
    const char* other_reason = step.is_tail ? "it follows a selection" : "a size or a branch depends on it";
    reasons.emplace_back(node.definition->signature().runs_on_host ? "it selects by value" : other_reason);
  }
  return describe_partition("host", step.graph, reasons);
}

void add_stops(const Build& build, std::vector<Json>& stops) {
  const auto add = [&](const std::string& name, const std::string& op, const char* reason) {
    const Json stop = Json::object({{"name", name}, {"op", op}, {"reason", reason}});
    if (std::none_of(stops.begin(), stops.end(), [&](const Json& known) { return known.code == stop.code; }))
      stops.push_back(stop);
  };
  const graph::Division& division = build.division;
  for (const auto& [name, op, reason] : division.stops) add(name, op, reason);
  if (build.stops_at_loop && division.loop)
    add(division.loop->name, division.loop->op, "its condition is computed in each turn");
  for (const graph::Node& node : division.host.graph.nodes) {
    if (build.stops_at_tail && node.definition->signature().runs_on_host)
      add(node.name, node.op, "it selects by value");
  }
}

// Of the network's inputs that a plan reads.
void add_capacities(const Course::Step& step, std::vector<Json>& capacities) {
  const std::vector<graph::Port>& inputs = step.stage->graph().inputs;
  const std::vector<graph::Port>& read = step.build->division.head.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto is_it = [&](const graph::Port& port) { return port.value == inputs[i].value; };
    if (inputs[i].is_inner || std::none_of(read.begin(), read.end(), is_it)) continue;
    capacities.push_back(
        Json::object({{"name", inputs[i].name}, {"shape", Json::array(step.build->sizing.capacity_of(i))}}));
  }
}

// Until a frame has run, only the first stage can be known.
bool is_partial(const Course& course) {
  return course.path().empty() ||
         (course.checks == nullptr && (course.path()[0].build->rest || course.path()[0].build->body));
}

Integers outputs_of_tail(const graph::Division& division) {
  Integers positions;
  for (Index i = 0; i < std::ssize(division.outputs); ++i) {
    if (division.gives_from_tail(i)) positions.push_back(i);
  }
  return positions;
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
                       {"fragments", drawn.fragments},
                       {"flops", drawn.flops}});
}

}  // namespace

Json report(const Course& course) {
  const Settings& settings = course.workshop.settings;
  std::vector<Json> described;
  std::vector<Json> stops;
  std::vector<Json> capacities;
  Integers host_outputs;
  backends::DrawingReport drawn;
  for (const Course::Step& step : course.path()) {
    const Build& build = *step.build;
    for (std::size_t i = 0; build.head && i < build.head->partitions().size(); ++i) {
      const backends::Partition& partition = build.head->partitions()[i];
      described.push_back(describe_partition(partition.backend->name, partition.part.graph, partition.reasons));
      partition.compiled->add_to(drawn);
    }
    if (!build.division.host.graph.nodes.empty()) described.push_back(describe_host_step(build.division.host));
    add_stops(build, stops);
    add_capacities(step, capacities);
    host_outputs = build.stops_at_tail ? Integers() : outputs_of_tail(build.division);
  }
  return Json::object({{"version", 1},
                       {"renderer", drawn.renderer},
                       {"precision", precision_name(settings.precision)},
                       {"precision_choice", settings.precision_choice.to_json()},
                       {"arithmetic", precision_name(settings.arithmetic)},
                       {"limits", limits_names.at(static_cast<int>(settings.limits))},
                       {"partitions", Json::array(described)},
                       {"host_outputs", Json::array(host_outputs)},
                       {"stops", Json::array(stops)},
                       {"is_partial", is_partial(course)},
                       {"builds", course.workshop.builds},
                       {"capacities", Json::array(capacities)},
                       {"passes", Json::array(drawn.passes)},
                       {"checks", Json::array(drawn.checks)},
                       {"totals", describe_totals(drawn)}});
}

}  // namespace texelnet::execution
