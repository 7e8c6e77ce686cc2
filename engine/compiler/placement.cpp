#include "compiler/placement.hpp"

#include <algorithm>

#include "compiler/arrangements.hpp"
#include "compiler/precisions.hpp"
#include "compiler/texture_pool.hpp"
#include "core/data_type.hpp"
#include "ir/narrow_form.hpp"

namespace texelnet::compiler {
namespace {

using ir::Term;

// A smaller constant is not worth the arithmetic of widening it, nor a program of its own.
constexpr Index fewest_to_widen = 1024;

// It loses nothing, and any device can read it.
ir::Packing packing_of_constant(const Term& constant) {
  const DataType type = constant.value.type();
  if (size_of(type) == 1) return {constant.room(), type == DataType::int8 ? Storage::signed_bytes : Storage::bytes};
  if (const std::optional<ir::NarrowForm> form = ir::narrow_form(constant.value)) {
    const bool is_plain = form->storage == Storage::half && form->unit == 1;
    if (is_plain || std::ssize(constant.value) >= fewest_to_widen)
      return {constant.room(), form->storage, {}, form->unit};
  }
  return {constant.room(), type == DataType::float16 ? Storage::half : Storage::single};
}

// Inputs and constants have textures of their own.
void place_given_terms(const Outline& outline, Placement& placement) {
  ir::PerTerm<const Term*> grown(outline.lowered.terms.all().size());
  for (const Term& term : outline.lowered.terms.all()) {
    if (term.is_in_place) grown[*term.operands[0]] = &term;
  }
  for (const Term& term : outline.lowered.terms.all()) {
    const bool is_constant = term.kind == Term::Kind::constant;
    if (!outline.fusion.is_stored[term] || (!is_constant && term.kind != Term::Kind::input)) continue;
    ir::Packing packing =
        is_constant ? packing_of_constant(term)
                    : outline.precisions.packing(term, plain_storage(outline.precisions[term], outline.device));
    if (grown[term] != nullptr) packing.grid = grown[term]->room();
    const ir::Layout layout = compact_arrangement(packing, outline.device);
    placement.locations[term] = {layout, static_cast<int>(placement.textures.size()), grown[term] != nullptr};
    if (grown[term] != nullptr) placement.locations[*grown[term]] = placement.locations[term];
    placement.textures.push_back(is_constant
                                     ? texture_holding(ir::table_of(term.value, layout.storage, layout.unit), layout)
                                     : TextureSpec{layout.storage, layout.extent()});
  }
}

// One for each task that does not append to a state. A lifetime starts at its task.
std::vector<Lifetime> lifetimes_of(const Outline& outline, const std::vector<Task>& tasks, std::size_t terms) {
  const int count = static_cast<int>(tasks.size());
  ir::PerTerm<int> last_read(terms);
  for (int i = 0; i < count; ++i) {
    for (const Term* read : tasks[i].fused.reads) last_read[*read] = i;
  }
  ir::PerTerm<int> last_use = last_read;
  for (const Term* output : outline.lowered.read_back()) last_use[*output] = count;
  std::vector<Lifetime> lifetimes;
  for (int i = 0; i < count; ++i) {
    const Task& task = tasks[i];
    if (task.fused.result->is_in_place) continue;
    blaming(outline.lowered.label(*task.fused.source), [&] {
      const Term& result = *task.fused.result;
      lifetimes.push_back(
          {fast_arrangements(task.packing, outline.device, last_read[result] > i), i, std::max(i, last_use[result])});
    });
  }
  return lifetimes;
}

}  // namespace

TextureSpec texture_holding(ir::Table table, const ir::Layout& layout) {
  ir::Origin origin = std::move(table.origin);
  if (Shape& recipe = origin.recipe; !recipe.empty()) {
    recipe.insert(recipe.end(),
                  {table.sheets, table.rows, table.columns, static_cast<Index>(table.storage),
                   same_bits<std::uint32_t>(table.unit), layout.wraps ? 1 : 0, layout.column_bits, layout.row_bits});
    for (const Tensor& weights : origin.weights) recipe.push_back(detail::TensorAccess::serial_number(weights));
  }
  const auto pack_strip = [layout, rows = std::move(table)](const Strip& strip) { return pack(layout, rows, strip); };
  return {layout.storage, layout.extent(), {pack_strip, std::move(origin)}};
}

Placement place(const Outline& outline, const Schedule& schedule) {
  Placement placement{ir::PerTerm<Location>(outline.lowered.terms.all().size() + schedule.intermediates.size())};
  place_given_terms(outline, placement);

  const std::vector<Lifetime> lifetimes = lifetimes_of(outline, schedule.tasks, placement.locations.size());
  for (const SharedTexture& texture : share_textures(lifetimes, outline.device.limits.max_texture_size)) {
    for (const auto& [lifetime, layout] : texture.occupants) {
      placement.locations[*schedule.tasks[lifetimes[lifetime].first].fused.result] = {
          layout, static_cast<int>(placement.textures.size())};
    }
    placement.textures.push_back({texture.storage, texture.extent});
    placement.drawn_bytes += bytes_of(texture.extent, texture.storage);
  }
  placement.peak_live_bytes = peak_live_bytes(lifetimes);
  return placement;
}

}  // namespace texelnet::compiler
