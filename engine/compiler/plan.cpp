#include "compiler/plan.hpp"

#include <algorithm>

#include "compiler/jobs.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

ir::KernelCode code_of(const Task& task, ShaderAccessors& accessors) {
  const ir::Term& source = *task.fused.source;
  if (source.kind == ir::Term::Kind::kernel) return source.kernel.write(accessors, task.variant);
  accessors.share_across_sizes();
  const int pixels = task.variant.block.pixels;
  return {ir::KernelCode::Computes::block,
          shaders::evaluate,
          {{"evaluate", accessors.evaluate(source, pixels)},
           {"takes_offset", source.kind == ir::Term::Kind::pointwise},
           {"pixels", pixels}}};
}

// A GPU's min() and max() give the other operand in place of a NaN, so none gets past a Relu or a Clip.
bool drops_nan(const ir::Term& term) {
  const auto is_tensor = [](const ir::Term* operand) { return !operand->is_scalar(); };
  return term.expression.role == ir::Role::limit &&
         std::count_if(term.operands.begin(), term.operands.end(), is_tensor) == 1;
}

// The pass's tables are added to `textures`, unless they are uniforms.
Pass emit_pass(const Task& task, const Placement& placement, const DeviceProfile& device,
               std::vector<TextureSpec>& textures) {
  const auto& [source, operands, result, pending, reads] = task.fused;
  const Location& target = placement.locations[*result];
  const ir::Layout& layout = target.layout;
  ShaderAccessors accessors(placement, device, operands, static_cast<int>(textures.size()));
  const ir::KernelCode code = code_of(task, accessors);
  const ir::Form form = layout.slices_per_texel() == 2 ? ir::Form::pair : ir::Form::slice;
  const Storing storing{
      .layout = layout,
      .finish = result == source ? "" : accessors.from_given(*result, *source, form, layout.block.pixels),
      .blends = task.variant.partial_sums() > 1,
      .may_be_nan = !drops_nan(*result)};
  ProgramSpec program = storing_program(accessors, code, storing);
  textures.insert(textures.end(), accessors.tables().begin(), accessors.tables().end());

  const std::optional<ir::Table>& rows = accessors.uniform_rows();
  Drawing drawing = rows ? draws_over(layout, task.variant, *rows, device.limits.uniform_block_alignment)
                         : draws_over(layout, task.variant);
  return {task, target, std::move(program), std::move(drawing.draws), std::move(drawing.uniforms), code.loop_turns};
}

}  // namespace

Plan::Plan(std::shared_ptr<const Outline> given, const Picks& picks)
    : outline(std::move(given)),
      schedule(*outline, picks),
      placement(place(*outline, schedule)),
      textures(placement.textures) {
  for (const Task& task : schedule.tasks) {
    blaming(lowered().label(*task.fused.source),
            [&] { passes.push_back(emit_pass(task, placement, device(), textures)); });
    uniform_bytes += passes.back().uniforms.bytes;
  }
  divide_into_jobs(passes, device().prices);
}

}  // namespace texelnet::compiler
