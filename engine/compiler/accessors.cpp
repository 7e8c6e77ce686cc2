#include "compiler/accessors.hpp"

#include <algorithm>
#include <utility>

#include "compiler/arrangements.hpp"
#include "compiler/template.hpp"
#include "core/half.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {

using ir::Form;
using ir::Term;

namespace {

ir::Addressing parts_named(const std::string& name, const char* type) {
  return {type, name + "_channels", name + "_row", name + "_column", name + "_at"};
}

// For a template that declares these functions.
ir::Bindings declared_parts(const ir::Addressing& parts) {
  return {{"Address", parts.type},
          {"of_channels", parts.of_channels},
          {"of_row", parts.of_row},
          {"of_column", parts.of_column},
          {"fetch_at", parts.fetch_at}};
}

}  // namespace

void ShaderAccessors::declare(const char* source, const ir::Bindings& bindings) {
  declarations_ += expand(source, bindings);
}

std::string ShaderAccessors::declarations() const {
  const ir::Bindings bindings{{"sizes", arguments_.sizes.size()},
                              {"has_long_axes", has_long_axes_},
                              {"shifts_slowly", device_.workarounds.avoid_vector_shifts}};
  return expand(shaders::prelude, bindings) + (has_pointwise_terms_ ? shaders::pointwise : "") + declarations_;
}

std::string ShaderAccessors::open_uniform(const Size& value, std::optional<Number> divisor) {
  arguments_.open.push_back({arguments_.sizes.size(), value.number(), divisor});
  arguments_.sizes.push_back(0);
  return text("tn_size", arguments_.sizes.size() - 1);
}

std::string ShaderAccessors::number(const Size& value) {
  if (value.is_open()) return open_uniform(value, std::nullopt);
  return value < 0 ? text("(", value, ")") : text(value);
}

std::string ShaderAccessors::size(const Size& value) {
  if (!shares_ || value.is_open()) return number(value);
  arguments_.sizes.push_back(static_cast<int>(value.fixed()));
  return text("tn_size", arguments_.sizes.size() - 1);
}

std::string ShaderAccessors::ratio(const Size& part, const Size& whole) {
  if (part.is_open() || whole.is_open()) return text("intBitsToFloat(", open_uniform(part, whole.number()), ")");
  return real(static_cast<float>(part.fixed()) / static_cast<float>(whole.fixed()));
}

std::string ShaderAccessors::real(float value) {
  return shares_ ? text("intBitsToFloat(", size(same_bits<std::int32_t>(value)), ")") : ir::literal(value);
}

// shaders/prelude.glsl says why. There is room for the positions just past an edge.
void ShaderAccessors::divides_up_to(Index value) { has_long_axes_ = has_long_axes_ || value >= 1'000'000; }

ir::Bindings ShaderAccessors::layout_bindings(const ir::Layout& layout, const ir::OpenGrid& pitch) {
  divides_up_to(std::max({layout.cells(), layout.grid.channels, layout.grid.height, layout.grid.width}));
  const bool paged = layout.pages() > 1;
  return {{"is_fp16", layout.storage == Storage::half},
          {"is_fp32", layout.storage == Storage::single},
          {"is_fp32_bits", layout.storage == Storage::single_bits},
          {"is_bfloat", layout.storage == Storage::bfloat},
          {"has_unit", layout.unit != 1},
          {"pairs_slices", layout.slices_per_texel() == 2},
          {"pairs_pixels", layout.pixels_per_texel() == 2},
          {"Texel", is_integer(layout.storage) ? "uvec4" : "vec4"},
          {"pixels", layout.block.pixels},
          {"targets", layout.targets()},
          {"wraps", layout.wraps},
          {"paged", paged},
          {"batched", layout.grid.images > 1},
          {"tiles_per_image", size(ceil_div(pitch.slices(), layout.block.slices))},
          {"tile_width", size(ceil_div(pitch.width, layout.block.pixels))},
          {"tile_height", size(pitch.height)},
          {"column_bits", size(layout.column_bits)},
          {"row_bits", paged ? size(layout.row_bits) : ""}};
}

ir::Addressing ShaderAccessors::TexelAccessor::for_multiples_of(Index x_multiple) const {
  ir::Addressing parts = addressing;
  if (x_multiple % pixels == 0) parts.of_column = of_aligned_column;
  return parts;
}

ShaderAccessors::TexelAccessor ShaderAccessors::declare_texels(const ir::Layout& layout, const ir::OpenGrid& pitch,
                                                               int texture, const Extent& extent) {
  const std::string name = new_name("tensor");
  TexelAccessor accessor{name, parts_named(name, layout.wraps ? "ivec3" : "vec4"), name + "_aligned_column",
                         layout.block.pixels};
  ir::Bindings bindings = layout_bindings(layout, pitch);
  bindings.merge(declared_parts(accessor.addressing));
  bindings.insert(
      {{"name", name},
       {"of_aligned_column", accessor.of_aligned_column},
       {"Value",
        is_packed(layout.storage) ? "uvec4" : type_of(layout.slices_per_texel() == 2 ? Form::pair : Form::slice)},
       {"is_packed", is_packed(layout.storage)},
       {"times_unit", layout.unit != 1 ? " * " + real(layout.unit) : ""},
       {"is_bytes", holds_bytes(layout.storage)},
       {"lowest_byte", layout.storage == Storage::signed_bytes ? "-128.0" : "0.0"},
       {"precision", fetches_halves_ && layout.storage == Storage::half ? "tn_half_sampler" : ""},
       {"Sampler", is_integer(layout.storage) ? "usampler2DArray" : "sampler2DArray"},
       {"sampler", text("tn_texture", arguments_.textures.size())},
       {"c_per_tile", layout.block.slices / layout.slices_per_texel()},
       {"layers_per_c", layout.block.pixels / layout.pixels_per_texel()},
       {"column_mask", size((Index{1} << layout.column_bits) - 1)},
       {"cell_width", ratio(layout.wraps ? 1 : ceil_div(pitch.width, layout.block.pixels), extent.width)},
       {"cell_height", ratio(layout.wraps ? 1 : pitch.height, extent.height)},
       {"texel_width", ratio(1, extent.width)},
       {"texel_height", ratio(1, extent.height)}});
  arguments_.textures.push_back(texture);
  declare(shaders::stored, bindings);
  return accessor;
}

const ShaderAccessors::TexelAccessor& ShaderAccessors::texels_of(const Term& term) {
  if (const auto found = texels_.find(term.id); found != texels_.end()) return found->second;
  const Location& at = placement_.locations[term];
  return texels_[term.id] =
             declare_texels(at.layout, at.pitch_of(term), at.texture, placement_.textures[at.texture].extent);
}

Form ShaderAccessors::stored_form(const Term& term) const {
  return placement_.locations[term].layout.slices_per_texel() == 2 ? Form::pair : Form::slice;
}

std::string ShaderAccessors::converted(const std::string& source, Form from, Form to) {
  std::string name = new_name("tensor");
  declare(shaders::converted, {{"name", name},
                               {"source", source},
                               {"to_element", to == Form::element},
                               {"to_pair", to == Form::pair},
                               {"from_pair", from == Form::pair}});
  return name;
}

std::string ShaderAccessors::fetch(const Term& term, Form form) {
  if (const auto found = fetches_.find({term.id, form}); found != fetches_.end()) return found->second;
  std::string name;
  if (!is_stored(term)) {
    name = evaluate(term, form);
  } else if (form == stored_form(term)) {
    name = texels_of(term).fetch;
  } else {
    // Elements and pairs come from slices, and slices from pairs.
    const Form from = form == Form::slice ? Form::pair : Form::slice;
    name = converted(fetch(term, from), from, form);
  }
  return fetches_[{term.id, form}] = name;
}

ir::Addressing ShaderAccessors::addressing(const Term& term, Form form, Index x_multiple) {
  if (is_stored(term) && form == stored_form(term)) return texels_of(term).for_multiples_of(x_multiple);

  if (const std::optional<Index> first = is_stored(term) ? std::nullopt : term.first_channel_of_part()) {
    const Index channels_in_form = form == Form::pair ? 8 : 4;
    if (form != Form::element && *first % channels_in_form == 0) {
      ir::Addressing parts = addressing(*term.operands[0], form, x_multiple);
      const std::string whole = std::exchange(parts.of_channels, new_name("tensor"));
      ir::Bindings bindings = declared_parts(parts);
      bindings.insert({{"whole", whole}, {"first", size(*first / channels_in_form)}});
      declare(shaders::some_channels, bindings);
      return parts;
    }
  }

  // An activation keeps the addresses of what it reads.
  if (const Term* fetched = only_fetched_by(term)) {
    ir::Addressing parts = addressing(*fetched, form, x_multiple);
    const std::string source = std::exchange(parts.fetch_at, new_name("tensor"));
    ir::Bindings bindings = declared_parts(parts);
    bindings.insert(
        {{"Value", type_of(form)}, {"source", source}, {"activation", from_given(term, *fetched, form, 1)}});
    declare(shaders::activated, bindings);
    return parts;
  }

  ir::Addressing parts = parts_named(new_name("tensor"), "ivec4");
  ir::Bindings bindings = declared_parts(parts);
  bindings.insert({{"Value", type_of(form)}, {"source", fetch(term, form)}});
  declare(shaders::coordinates, bindings);
  return parts;
}

ir::Addressing ShaderAccessors::table(ir::Table table) {
  const ir::Layout layout = compact_arrangement(table.packing(), device_);
  const int texture = first_table_ + static_cast<int>(tables_.size());
  tables_.push_back(texture_holding(std::move(table), layout));
  return declare_texels(layout, as_open(layout.grid), texture, layout.extent()).for_multiples_of(1);
}

ir::Addressing ShaderAccessors::uniform_table(ir::Table table) {
  ir::Addressing parts = parts_named(new_name("table"), "int");
  ir::Bindings bindings = declared_parts(parts);
  const Index row_texels = table.words_per_row() / 4;
  bindings.insert({{"Texel", holds_halves(table.storage) ? "uvec4" : "vec4"},
                   {"is_fp32", table.storage == Storage::single},
                   {"is_fp16", table.storage == Storage::half},
                   {"is_fp16_pairs", table.storage == Storage::half_pairs},
                   {"sheet_texels", size(table.rows * row_texels)},
                   {"row_texels", size(row_texels)},
                   {"texels", device_.uniform_block_bytes() / 16}});
  declare(shaders::uniform_table, bindings);
  uniform_rows_ = std::move(table);
  return parts;
}

}  // namespace texelnet::compiler
