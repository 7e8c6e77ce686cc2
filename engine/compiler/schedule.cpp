#include "compiler/schedule.hpp"

namespace texelnet::compiler {

Schedule::Schedule(const Outline& outline, const Picks& picks) {
  using ir::Term;
  const int lowered_terms = static_cast<int>(outline.lowered.terms.all().size());
  const auto is_stored = [&](const Term& term) { return term.id >= lowered_terms || outline.fusion.is_stored[term]; };

  for (std::size_t i = 0; i < outline.shortlists.size(); ++i) {
    const Fused& fused = outline.fusion.passes[i];
    const auto& [signature, candidates] = outline.shortlists[i];
    const auto pick = picks.find(signature);
    const auto& [variant, storage] = candidates.at(pick == picks.end() ? 0 : pick->second);

    std::vector<const Term*> operands = fused.operands;
    for (const ir::EarlierPass& pass : variant.earlier_passes) {
      const Term& result = intermediates.emplace_back(
          Term{.kind = Term::Kind::kernel,
               .shape = pass.shape,
               .operands = operands,
               .id = lowered_terms + static_cast<int>(intermediates.size()),
               .node = fused.source->node,
               .kernel = pass.kernel,
               .traits = {.flops = pass.kernel->traits().has_weights ? fused.source->traits.flops : 0}});
      tasks.push_back({Fused::of(result, operands, result, is_stored),
                       *pass.variant,
                       {result.room(), pass.storage, pass.variant->block},
                       signature});
      operands = {&result};
    }
    tasks.push_back({Fused::of(*fused.source, operands, *fused.result, is_stored), variant,
                     outline.precisions.packing(*fused.result, storage, variant.block), signature});
  }
}

}  // namespace texelnet::compiler
