#include "compiler/compilation.hpp"

#include <algorithm>
#include <map>

#include "compiler/accessors.hpp"
#include "compiler/program_list.hpp"
#include "compiler/programs.hpp"
#include "core/size_trace.hpp"
#include "plan/draws.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

ir::KernelCode code_of(const Task& task, ShaderAccessors& accessors) {
  const ir::Term& source = *task.fused.source;
  if (source.kind == ir::Term::Kind::kernel) {
    const ir::Kernel& kernel = task.variant.last_kernel ? *task.variant.last_kernel : *source.kernel;
    return accessors.write(kernel, task.variant, task.fused.operands);
  }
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

bool is_function_of(const ir::Term& term, const ir::Term& source, const Placement& placement, bool is_result = true) {
  if (&term == &source || term.is_scalar()) return true;
  if (term.kind != ir::Term::Kind::pointwise || (!is_result && placement.locations[term].is_stored())) return false;
  return std::all_of(term.operands.begin(), term.operands.end(),
                     [&](const ir::Term* operand) { return is_function_of(*operand, source, placement, false); });
}

bool ends_with_activation(const Fused& pass, const Placement& placement) {
  constexpr std::size_t most_pending = 12;
  return pass.source->traits.has_weights && pass.pending.size() <= most_pending &&
         is_function_of(*pass.result, *pass.source, placement);
}

// Choosing among activations costs each texel a little.
bool can_afford_a_choice(const ir::Grid& grid, const Prices& prices) {
  constexpr double price_for_texel = 50;
  return static_cast<double>(grid.images * grid.slices() * grid.height * grid.width) * price_for_texel <=
         price_of_program(prices);
}

// Lays a table out for a uniform block that holds the sheets of one draw at a time.
void share_by_sheets(const ir::Table& table, Index tiles_per_draw, Index alignment, plan::Pass& pass,
                     plan::UniformContents& contents) {
  const Index per_draw = std::min(tiles_per_draw, pass.target.form.room.tiles_per_image());
  const Index sheet_words = table.rows * table.words_per_row();
  const Index stride = round_up(per_draw * sheet_words * 4, alignment);
  pass.sharing.tiles_per_draw = per_draw;
  pass.sharing.uniform_stride = stride;
  pass.uniform_bytes = ceil_div(table.sheets, per_draw) * stride;
  contents.origin = {table.origin.weights};
  contents.pack = [=, bytes = pass.uniform_bytes] {
    ir::Texels words(bytes / 4);
    table.pack(words.data(), [&](Index sheet, Index row) {
      return sheet / per_draw * stride / 4 + sheet % per_draw * sheet_words + row * table.words_per_row();
    });
    return words;
  };
}

// Not every kernel prices its variants, so this also goes by the pass's loops, at their longest.
double work_of_fragment(const Task& task, const plan::Pass& pass, const std::vector<ir::Turns>& loops,
                        const Prices& prices) {
  double fragments = 0;
  for (const plan::Draw& draw : draws_over(pass.target.form, task.fused.result->usual_grid(), pass.sharing)) {
    fragments += static_cast<double>(draw.region.fragments());
  }
  fragments = std::max(fragments, 1.0);
  double turns = 0;
  double most_turns = 0;
  for (const auto& [count, shared_by] : loops) {
    turns += static_cast<double>(count.usual()) / static_cast<double>(shared_by);
    most_turns += static_cast<double>(count.most()) / static_cast<double>(shared_by);
  }
  const ir::Layout& layout = pass.target.form.room;
  const double multiply_adds = static_cast<double>(task.flops().usual()) / 8 / fragments;
  const double fetches = static_cast<double>(pass.arguments.textures.size()) + (task.variant.cost > 0 ? 0 : turns);
  const double by_loops = prices.fragment + layout.targets() * prices.target + turns * prices.step + multiply_adds +
                          fetches * layout.block.vec4s() * prices.fetch;
  double cost = task.variant.cost;
  for (const ir::EarlierPass& earlier : task.variant.earlier_passes) cost -= earlier.variant->cost;
  return std::max(by_loops, cost / fragments) * (most_turns + 1) / (turns + 1);
}

// Fills in a compilation's plan.
class Emitter {
 public:
  explicit Emitter(Compilation& compilation)
      : compilation_(compilation),
        lowered_(compilation.lowered()),
        placement_(compilation.placement),
        plan_(compilation.plan) {}

  void run() {
    add_textures(placement_.textures);
    for (const Task& task : compilation_.schedule.tasks)
      blaming(lowered_.label(*task.fused.source), [&] { add_pass(task); });
    plan_.programs = programs_.finished();
    add_inputs();
    add_outputs();
    if (lowered_.graph.trace) plan_.formulas = lowered_.graph.trace->formulas();
  }

 private:
  plan::Place place_of(const ir::Term& term, bool is_turned = false) const {
    const auto& [layout, texture, keeps_pitch] = placement_.locations[term];
    return {texture,
            {layout, placement_.textures[texture].extent, term.shape.is_open(), keeps_pitch, is_turned},
            term.shape.numbers()};
  }

  void add_textures(const std::vector<TextureSpec>& specs) {
    for (const TextureSpec& spec : specs) {
      plan_.textures.push_back({spec.storage, spec.extent});
      compilation_.contents.textures.push_back(spec.contents);
    }
  }

  void add_pass(const Task& task) {
    const auto& [source, operands, result, pending, reads] = task.fused;
    lowered_.graph.start_on(lowered_.node_of(*source));
    const Location& target = placement_.locations[*result];
    ShaderAccessors accessors(placement_, plan_.device, static_cast<int>(plan_.textures.size()),
                              &compilation_.outline->precisions);
    const auto is_open = [](const ir::Term* term) { return term->shape.is_open(); };
    if (is_open(result) || std::any_of(reads.begin(), reads.end(), is_open)) accessors.share_across_capacities();

    ir::KernelCode code = code_of(task, accessors);
    const ir::Form form = target.layout.slices_per_texel() == 2 ? ir::Form::pair : ir::Form::slice;
    Storing storing{
        .layout = target.layout, .pitch = target.pitch_of(*result), .blends = task.variant.partial_sums() > 1};
    const std::size_t selector = accessors.arguments().sizes.size();
    SharedActivation activation;
    if (ends_with_activation(task.fused, placement_)) {
      activation = accessors.shared_activation(*result, *source, form);
      activation.takes_company = can_afford_a_choice(result->room(), plan_.device.prices);
      storing.finish = SharedActivation::name;
    } else if (result != source) {
      storing.finish = accessors.from_given(*result, *source, form, target.layout.block.pixels);
    }
    storing.may_be_nan = activation.takes_company || !drops_nan(*result);
    const std::vector<ir::Turns> for_each_slice = accessors.take_loops();
    for (int i = 0; i < target.layout.block.vec4s(); ++i) {
      code.loop_turns.insert(code.loop_turns.end(), for_each_slice.begin(), for_each_slice.end());
    }
    ProgramSpec program = storing_program(accessors, code, storing);
    add_textures(accessors.tables());

    const ProgramList::Use use = programs_.add(std::move(program.shaders), activation, code.user.has_value());
    if (use.activation != 0) program.arguments.sizes[selector] = use.activation;

    plan::Pass& pass =
        plan_.passes.emplace_back(plan::Pass{.label = lowered_.label(*source),
                                             .program = use.program,
                                             .arguments = std::move(program.arguments),
                                             .target = place_of(*result),
                                             .sharing = {task.variant.steps, task.variant.steps_per_draw},
                                             .is_needed = result->is_needed.number()});
    if (result->is_in_place) pass.kept_shape = result->operands[0]->shape.numbers();
    plan::UniformContents& uniforms = compilation_.contents.uniforms.emplace_back();
    if (const std::optional<ir::Table>& rows = accessors.uniform_rows()) {
      share_by_sheets(*rows, task.variant.tiles_per_draw, plan_.device.limits.uniform_block_alignment, pass, uniforms);
    }
    pass.work_of_fragment = work_of_fragment(task, pass, code.loop_turns, plan_.device.prices);

    add_counts(task, code.loop_turns, accessors);
  }

  void add_counts(const Task& task, const std::vector<ir::Turns>& loops, const ShaderAccessors& accessors) {
    const Fused& fused = task.fused;
    Compilation::Counts& counts = compilation_.counts.emplace_back();
    Size flops = task.flops();
    for (const ir::Term* term : fused.pending) flops += term == fused.source ? 0 : term->traits.flops;
    counts.flops = flops.number();
    for (const auto& [count, shared_by] : loops) counts.loop_turns.emplace_back(count.number(), shared_by);

    const auto is_stored = [&](const ir::Term& term) { return placement_.locations[term].is_stored(); };
    std::vector<const ir::Term*> reads = Fused::of(*fused.source, fused.operands, *fused.source, is_stored).reads;
    counts.swept = reads.size();
    for (const ir::Term* read : fused.reads) {
      if (std::count(reads.begin(), reads.end(), read) == 0) reads.push_back(read);
    }
    for (const ir::Term* read : reads) {
      // Of a tensor that it takes only some channels from, it reads no others.
      const auto is_part = [&](const ir::Term* term) {
        return term->first_channel_of_part() && term->operands[0] == read;
      };
      const auto part = std::find_if(fused.pending.begin(), fused.pending.end(), is_part);
      counts.reads.push_back(place_of(*read));
      if (std::count_if(part, fused.pending.end(), is_part) == 1) counts.reads.back().shape = (*part)->shape.numbers();
    }
    counts.weight_bytes = plan_.passes.back().uniform_bytes;
    for (const TextureSpec& table : accessors.tables()) counts.weight_bytes += bytes_of(table.extent, table.storage);
  }

  void add_inputs() {
    for (std::size_t i = 0; i < lowered_.inputs.size(); ++i) {
      const graph::Port& port = lowered_.graph.inputs[i];
      const ir::Term* loser = lowered_.nan_losers[i];
      plan_.inputs.push_back({.name = port.name,
                              .type = lowered_.graph.values[port.value].type,
                              .place = place_of(*lowered_.inputs[i], lowered_.turned.inputs[i]),
                              .bounds = lowered_.inputs[i]->bounds,
                              .checks = lowered_.guards.of_inputs[i],
                              .nan_loser = loser != nullptr ? lowered_.label(*loser) : "",
                              .normalization = port.normalization,
                              .is_state = port.is_fed() && !port.is_inner,
                              .may_repeat = port.is_inner});
    }
    for (const ir::Term& term : lowered_.terms.all()) {
      if (!term.from_sizes) continue;
      plan_.inputs.push_back({.name = lowered_.node_of(term).name, .place = place_of(term)});
      compilation_.sized_inputs.push_back({term.from_sizes->arguments.numbers(), &*term.from_sizes});
    }
  }

  void add_outputs() {
    for (std::size_t i = 0; i < lowered_.outputs.size(); ++i) {
      const graph::Port& port = lowered_.graph.outputs[i];
      plan::Port& output = plan_.outputs.emplace_back(plan::Port{port.name, lowered_.graph.values[port.value].type});
      if (lowered_.outputs[i] == nullptr) continue;
      output.place = place_of(*lowered_.outputs[i], lowered_.turned.outputs[i]);
      output.bounds = lowered_.outputs[i]->bounds;
      output.exact_up_to = lowered_.exact_up_to(i);
    }
    if (lowered_.guards.verdicts != nullptr)
      plan_.verdicts = {.name = "checks", .place = place_of(*lowered_.guards.verdicts)};
    plan_.failures = lowered_.guards.failures;
  }

  Compilation& compilation_;
  const Lowered& lowered_;
  const Placement& placement_;
  plan::Plan& plan_;
  ProgramList programs_;
};

}  // namespace

Compilation::Compilation(std::shared_ptr<const Outline> given, const Picks& picks)
    : outline(std::move(given)),
      schedule(*outline, picks),
      placement(place(*outline, schedule)),
      plan{outline->device} {
  Emitter(*this).run();
}

}  // namespace texelnet::compiler
