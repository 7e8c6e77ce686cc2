#include "runtime/plan_report.hpp"

#include <algorithm>

namespace texelnet::runtime {
namespace {

using compiler::Pass;
using compiler::Plan;

Index blended_draws(const Pass& pass) {
  return std::count_if(pass.draws.begin(), pass.draws.end(), [](const compiler::Draw& draw) { return draw.blends; });
}

Index flushes(const Pass& pass) {
  return std::count_if(pass.draws.begin(), pass.draws.end(),
                       [](const compiler::Draw& draw) { return draw.starts_job; });
}

Index flops_of(const Pass& pass) { return static_cast<Index>(pass.source().kernel.flops); }

// The other layers whose work the pass does.
std::vector<std::string> fused_layers(const Plan& plan, const Pass& pass) {
  std::set<int> nodes{pass.source().node, pass.result().node};
  for (const ir::Term* term : pass.task.fused.pending) {
    if (!term->is_scalar()) nodes.insert(term->node);
  }
  std::vector<std::string> names;
  for (int number : nodes) {
    if (number < 0) continue;
    const graph::Node& node = plan.lowered().graph.nodes[number];
    if (number == pass.source().node) {
      names.insert(names.end(), node.folded.begin(), node.folded.end());
    } else {
      names.push_back(node.name);
    }
  }
  return names;
}

Json describe_pass(const Plan& plan, const Pass& pass) {
  const graph::Node& node = plan.lowered().node_of(pass.source());
  return Json::object({{"name", node.name},
                       {"op", node.op},
                       {"shape", Json::array(pass.result().shape)},
                       {"storage", name_of(pass.target.layout.storage)},
                       {"variant", pass.task.variant.name()},
                       {"fused", Json::array(fused_layers(plan, pass))},
                       {"pages", pass.target.layout.pages()},
                       {"draws", pass.draws.size()},
                       {"blended_draws", blended_draws(pass)},
                       {"flushes", flushes(pass)},
                       {"flops", flops_of(pass)},
                       {"loops", Json::array(pass.loop_turns)},
                       {"texture", pass.target.texture}});
}

}  // namespace

void add_to_report(const Plan& plan, backends::DrawingReport& report) {
  report.renderer = plan.device().renderer;
  std::set<int> textures;
  for (const Pass& pass : plan.passes) {
    report.passes.push_back(describe_pass(plan, pass));
    report.programs.insert(pass.program.vertex + pass.program.fragment);
    report.draws += std::ssize(pass.draws);
    report.blended_draws += blended_draws(pass);
    report.tensor_bytes += pass.target.layout.tensor_bytes();
    report.flops += flops_of(pass);
    textures.insert(pass.target.texture);
  }
  for (const auto& failure : plan.lowered().guards.failures) report.checks.push_back(failure.message);
  report.constant_bytes += plan.uniform_bytes;
  report.textures += std::ssize(textures);
  report.texture_bytes += plan.placement.drawn_bytes;
  report.peak_live_bytes += plan.placement.peak_live_bytes;
  for (const ir::Term* input : plan.lowered().inputs) report.input_bytes += plan.location_of(*input).layout.bytes();
  for (const compiler::TextureSpec& spec : plan.textures) {
    if (spec.contents) report.constant_bytes += bytes_of(spec.extent, spec.storage);
  }
}

}  // namespace texelnet::runtime
