#include "runtime/shared_variants.hpp"

#include <algorithm>

#include "core/elements.hpp"
#include "core/text.hpp"

namespace texelnet::runtime {
namespace {

// How much slower than its best variant a pass may become. An engine that grows must not come to hold its weights
// twice.
double most_cost_of_sharing(Sharer sharer) { return sharer == Sharer::same_engine ? 1.5 : 1.15; }

// 0 if the layer has no weights.
std::uint64_t key_of_weights(const compiler::Lowered& lowered, const ir::Term& kernel) {
  const std::vector<int>& inputs = lowered.node_of(kernel).inputs;
  if (!kernel.traits.has_weights || inputs.size() < 2 || inputs[1] == graph::no_value ||
      !lowered.graph.values[inputs[1]].value)
    return 0;
  return detail::TensorAccess::serial_number(lowered.graph.values[inputs[1]].value);
}

std::string weight_layout(const ir::Variant& variant) {
  if (!variant.earlier_passes.empty()) {
    const ir::EarlierPass& products = variant.earlier_passes.back();
    return text(products.shape[1].usual(), weight_layout(*products.variant));
  }
  return text(Shape{variant.block.slices, static_cast<Index>(variant.weights),
                    static_cast<Index>(variant.weight_storage), variant.slices_per_fetch, variant.taps,
                    variant.winograd ? 1 : 0, static_cast<Index>(variant.arithmetic), variant.steps_per_draw,
                    variant.tiles_per_draw});
}

}  // namespace

std::vector<std::shared_ptr<const std::string>> offer_variants(const compiler::Compilation& compilation,
                                                               gl::Device& device) {
  std::vector<std::shared_ptr<const std::string>> offered;
  for (const compiler::Task& task : compilation.schedule.tasks) {
    const std::uint64_t key = key_of_weights(compilation.lowered(), *task.fused.source);
    if (key != 0)
      device.weight_layouts.add(key, offered.emplace_back(std::make_shared<std::string>(weight_layout(task.variant))));
  }
  return offered;
}

compiler::Picks with_offered_variants(compiler::Picks picks, const compiler::Outline& outline, const gl::Device& device,
                                      Sharer sharer) {
  for (std::size_t i = 0; i < outline.shortlists.size(); ++i) {
    const auto offered = device.weight_layouts.find(key_of_weights(outline.lowered, *outline.fusion.passes[i].source));
    if (!offered) continue;
    const std::vector<compiler::Candidate>& candidates = outline.shortlists[i].candidates;
    const auto found = std::find_if(candidates.begin(), candidates.end(), [&](const compiler::Candidate& each) {
      return weight_layout(each.variant) == *offered &&
             each.variant.cost <= most_cost_of_sharing(sharer) * candidates[0].variant.cost;
    });
    if (found != candidates.end()) picks.try_emplace(outline.shortlists[i].signature, found - candidates.begin());
  }
  return picks;
}

}  // namespace texelnet::runtime
