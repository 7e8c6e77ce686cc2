#include "runtime/report.hpp"

#include <algorithm>
#include <set>

#include "runtime/texture_pool.hpp"

namespace texelnet::runtime {
namespace {

Index blended_draws(const Pass& pass) {
  return std::count_if(pass.draws.begin(), pass.draws.end(), [](const Draw& draw) { return draw.blends; });
}

Index flops_of(const Pass& pass) { return static_cast<Index>(pass.fused.source->kernel.flops); }

// The other layers whose work the pass does.
std::vector<std::string> fused_layers(const Plan& plan, const Pass& pass) {
  std::set<int> nodes{pass.fused.source->node, pass.result().node};
  for (const glsl::Term* term : pass.fused.pending) {
    if (!term->is_scalar()) nodes.insert(term->node);
  }
  std::vector<std::string> names;
  for (int number : nodes) {
    if (number < 0) continue;
    const graph::Node& node = plan.lowered.graph.nodes[number];
    if (number == pass.fused.source->node) {
      names.insert(names.end(), node.folded.begin(), node.folded.end());
    } else {
      names.push_back(node.name);
    }
  }
  return names;
}

Json describe_pass(const Plan& plan, const Pass& pass) {
  const int number = pass.fused.source->node;
  const graph::Node* node = number < 0 ? nullptr : &plan.lowered.graph.nodes[number];
  return Json::object({{"name", node != nullptr ? node->name : "copy"},
                       {"op", node != nullptr ? node->op : "Identity"},
                       {"shape", Json::array(pass.result().shape)},
                       {"storage", name_of(pass.result().layout.storage)},
                       {"variant", pass.variant.name()},
                       {"fused", Json::array(fused_layers(plan, pass))},
                       {"draws", pass.draws.size()},
                       {"blended_draws", blended_draws(pass)},
                       {"flops", flops_of(pass)},
                       {"texture", pass.result().texture}});
}

Json describe_totals(const Plan& plan) {
  const auto total = [&](const auto& count) {
    Index sum = 0;
    for (const Pass& pass : plan.passes) sum += count(pass);
    return sum;
  };
  std::set<std::string> programs;
  std::set<int> textures;
  for (const Pass& pass : plan.passes) {
    programs.insert(pass.program.vertex + pass.program.fragment);
    textures.insert(pass.result().texture);
  }
  Index input_bytes = 0;
  for (const glsl::Term* input : plan.lowered.inputs) input_bytes += input->layout.bytes();
  Index constant_bytes = total([](const Pass& pass) { return pass.uniform_bytes; });
  for (const glsl::TextureSpec& spec : plan.textures)
    constant_bytes += spec.contents ? bytes_of(spec.extent, spec.storage) : 0;
  return Json::object({{"passes", plan.passes.size()},
                       {"draws", total([](const Pass& pass) { return std::ssize(pass.draws); })},
                       {"blended_draws", total(blended_draws)},
                       {"programs", programs.size()},
                       {"textures", textures.size()},
                       {"texture_bytes", plan.texture_bytes},
                       {"tensor_bytes", total([](const Pass& pass) { return tensor_bytes(pass.result()); })},
                       {"peak_live_bytes", plan.peak_live_bytes},
                       {"input_bytes", input_bytes},
                       {"constant_bytes", constant_bytes},
                       {"flops", total(flops_of)}});
}

}  // namespace

Json report(const Plan& plan) {
  std::vector<Json> passes;
  passes.reserve(plan.passes.size());
  for (const Pass& pass : plan.passes) passes.push_back(describe_pass(plan, pass));
  return Json::object({{"version", 1},
                       {"renderer", plan.device.renderer},
                       {"precision", plan.settings.precision == Precision::fp16 ? "fp16" : "fp32"},
                       {"limits", plan.settings.limits == Limits::es30_min ? "es30-min" : "device"},
                       {"passes", Json::array(passes)},
                       {"totals", describe_totals(plan)}});
}

}  // namespace texelnet::runtime
