// The part of ShaderAccessors that evaluates terms.

#include <algorithm>

#include "compiler/accessors.hpp"
#include "compiler/template.hpp"
#include "core/elements.hpp"
#include "shaders.hpp"

namespace texelnet::compiler {
namespace {

using ir::Form;
using ir::Term;

// The form that the term's own code gives, when `wanted` is asked for. Others are made from it.
Form natural_form(const Term& term, Form wanted) {
  if (term.kind == Term::Kind::kernel) return Form::slice;
  if (term.kind == Term::Kind::pointwise || term.kind == Term::Kind::constant || wanted == Form::element) return wanted;
  if (term.kind == Term::Kind::count) return Form::element;
  if (term.kind == Term::Kind::concat) {
    const auto fills_slices = [](const Term* part) { return surely_equal(part->grid().channels % 4, 0); };
    const bool aligned = term.axis != ir::channel_axis(term.shape) ||
                         std::all_of(term.operands.begin(), term.operands.end() - 1, fills_slices);
    return aligned ? Form::slice : Form::element;
  }
  const bool whole =
      term.kind == Term::Kind::remap ? term.map.keeps_slices(term.operands[0]->shape, term.shape) : term.moves_slices();
  return whole ? Form::slice : Form::element;
}

// How many of a slice's channels can differ.
Index distinct_channels(const Term& term) {
  const bool repeats_one = term.kind == Term::Kind::count
                               ? term.axis != ir::channel_axis(term.shape)
                               : term.kind == Term::Kind::remap && term.map.ignores_channel(term.shape);
  return repeats_one ? 1 : std::min<Index>(term.grid().channels.most(), 4);
}

}  // namespace

std::string ShaderAccessors::evaluate(const Term& term, Index x_multiple) {
  return term.kind == Term::Kind::pointwise ? evaluate_pointwise(term, Form::slice, nullptr, x_multiple)
                                            : evaluate(term, Form::slice);
}

std::string ShaderAccessors::from_given(const Term& term, const Term& given, Form form, Index x_multiple) {
  return evaluate_pointwise(term, form, &given, x_multiple);
}

SharedActivation ShaderAccessors::shared_activation(const Term& term, const Term& given, Form form) {
  has_pointwise_terms_ = true;
  const char* type = type_of(form);
  SharedActivation shared{text(type, " ", SharedActivation::name, "(", type, ", int, int, int, int, int);\n"), type,
                          size(0), ""};
  declarations_ += shared.prototype;
  if (&term == &given) return shared;
  ShaderAccessors apart(placement_, device_);
  const std::string name = apart.from_given(term, given, form, 1);
  shared.definition = replaced(apart.declarations_, name, SharedActivation::own_name);
  return shared;
}

std::string ShaderAccessors::evaluate(const Term& term, Form form) {
  const ir::Grid grid = term.room();
  divides_up_to(std::max({grid.images, grid.channels, grid.height, grid.width}));
  const Form natural = natural_form(term, form);
  if (natural != form && (form == Form::pair || natural == Form::slice))
    return converted(fetch(term, Form::slice), Form::slice, form);
  if (natural != form) {
    const std::string element = evaluate(term, Form::element);
    std::string name = new_name("tensor");
    declare(shaders::gathered, {{"name", name}, {"source", element}, {"channels", distinct_channels(term)}});
    return name;
  }
  if (term.kind == Term::Kind::kernel) return evaluate_kernel(term);
  if (term.kind == Term::Kind::count) return evaluate_count(term);
  if (term.kind == Term::Kind::remap) return evaluate_remap(term, form);
  if (term.kind == Term::Kind::reshape) return evaluate_reshape(term, form);
  if (term.kind == Term::Kind::concat) return evaluate_concat(term, form);
  return evaluate_pointwise(term, form, nullptr, 1);
}

// `term`, the pending pointwise terms under it, and what those read. Each comes after its operands.
std::vector<const Term*> ShaderAccessors::chain_of(const Term& term, const Term* given) const {
  std::vector<const Term*> chain;
  const std::function<void(const Term&)> add = [&](const Term& member) {
    if (std::find(chain.begin(), chain.end(), &member) != chain.end()) return;
    if (&member == &term || (member.kind == Term::Kind::pointwise && !is_stored(member) && &member != given)) {
      for (const Term* operand : member.operands) add(*operand);
    }
    chain.push_back(&member);
  };
  add(term);
  return chain;
}

const Term* ShaderAccessors::only_fetched_by(const Term& term) const {
  if (term.kind != Term::Kind::pointwise || is_stored(term)) return nullptr;
  std::vector<const Term*> fetched = chain_of(term, nullptr);
  std::erase_if(fetched, [&](const Term* member) {
    return member->is_scalar() || (member->kind == Term::Kind::pointwise && !is_stored(*member));
  });
  return fetched.size() == 1 ? fetched[0] : nullptr;
}

// GLSL for the term's value at the pixel x + offset.
std::string ShaderAccessors::fetch_call(const Term& term, Form form, Index x_multiple) {
  if (!is_stored(term) || form != stored_form(term)) return fetch(term, form) + "(n, c, y, x + offset)";
  const ir::Addressing parts = addressing(term, form, x_multiple);
  return text(parts.fetch_at, "(", parts.of_channels, "(n, c) + ", parts.of_row, "(y) + ", parts.of_column,
              "(x, offset))");
}

std::string ShaderAccessors::evaluate_pointwise(const Term& term, Form form, const Term* given, Index x_multiple) {
  has_pointwise_terms_ = true;
  std::map<const Term*, std::string> variables;
  std::vector<std::string> fetches;
  std::vector<std::string> steps;
  for (const Term* member : chain_of(term, given)) {
    if (member->is_scalar()) {
      steps.push_back(text("vec4(", ir::literal(FloatReader(member->value)[0]), ")"));
    } else if (member == &term || (member->kind == Term::Kind::pointwise && !is_stored(*member) && member != given)) {
      ir::Bindings operands;
      for (std::size_t i = 0; i < member->operands.size(); ++i)
        operands.set({std::string_view("abc").substr(i, 1), variables.at(member->operands[i])});
      steps.push_back(expand(member->expression.glsl, operands));
    } else {
      steps.push_back(text("vec4(fetched", fetches.size(), form == Form::pair ? "[i])" : ")"));
      fetches.push_back(member == given ? "given" : fetch_call(*member, form, x_multiple));
    }
    variables[member] = text("value", steps.size() - 1);
  }
  std::string name = new_name("tensor");
  declare(shaders::pending, {{"name", name},
                             {"Value", type_of(form)},
                             {"pair", form == Form::pair},
                             {"given", given != nullptr},
                             {"fetch", fetches},
                             {"fetches", fetches.size()},
                             {"step", steps},
                             {"steps", steps.size()},
                             {"result", variables.at(&term)}});
  return name;
}

ir::KernelCode ShaderAccessors::write(const ir::Kernel& kernel, const ir::Variant& variant,
                                      std::vector<const Term*> operands) {
  std::swap(operands, operands_);
  fetches_halves_ = fetches_halves_ || variant.is_mediump;
  std::vector<ir::Turns> earlier = take_loops();
  ir::KernelCode code = kernel.write(*this, variant);
  const ir::Turns innermost = code.loop_turns.empty() ? ir::Turns(1) : code.loop_turns.back();
  for (const ir::Turns& turns : std::exchange(loops_, std::move(earlier))) {
    code.loop_turns.emplace_back(innermost.count * turns.count, innermost.shared_by * turns.shared_by);
  }
  std::swap(operands, operands_);
  return code;
}

std::string ShaderAccessors::evaluate_kernel(const Term& term) {
  const ir::Variant variant = term.kernel->pending_variant(device_, precisions_->of_weights(term));
  const ir::KernelCode code = write(*term.kernel, variant, term.operands);
  loops_.insert(loops_.end(), code.loop_turns.begin(), code.loop_turns.end());

  // Its functions must not take the names of the pass's own kernel.
  std::string name = new_name("kernel");
  declarations_ += replaced(expand(code.source, code.bindings), "tn_compute", name);
  const bool by_block = code.computes == ir::KernelCode::Computes::block;
  declare(shaders::pending_kernel,
          {{"name", name}, {"by_block", by_block}, {"compute", name + (by_block ? "_block" : "_slice")}});
  return name;
}

std::string ShaderAccessors::evaluate_count(const Term& term) {
  std::string name = new_name("tensor");
  declare(shaders::count, {{"name", name},
                           {"first", number(term.first)},
                           {"position", term.axis < 0 ? "0" : axis_positions(term.shape)[term.axis]}});
  return name;
}

// GLSL for the position along each axis of a remap's input, before its edge is applied.
std::vector<std::string> ShaderAccessors::mapped_positions(const Term& term) {
  const ir::IndexMap& map = term.map;
  std::vector<std::string> positions;
  for (int axis = 0; axis < rank_of(map.offsets); ++axis) {
    const Size offset = map.offsets[axis];
    const bool is_cut =
        shares_offsets_ && term.only_shifts() && term.shape[axis].usual() < term.operands[0]->shape[axis].usual();
    positions.push_back(is_cut || (shares_all_offsets_ && !surely_equal(offset, 0)) ? size(offset) : number(offset));
  }
  const std::vector<std::string> output = axis_positions(term.shape);
  for (const ir::Digit& digit : map.digits) {
    const std::string part = quotient(output[digit.from], digit.divisor);
    positions[digit.to] +=
        text(" + ", digit.has_modulus() ? remainder(part, digit.modulus) : part, " * (", digit.step, ")");
  }
  return positions;
}

std::string ShaderAccessors::evaluate_remap(const Term& term, Form form) {
  const Term& source = *term.operands[0];
  const ir::IndexMap& map = term.map;

  // Reflecting and wrapping repeat the input. Adding whole periods first keeps positions from being negative.
  const bool repeats = map.edge == ir::Edge::reflect || map.edge == ir::Edge::wrap;
  std::vector<std::string> periods;
  std::vector<std::string> in_period;
  std::vector<std::string> sizes;
  for (int axis = 0; axis < rank_of(source.shape); ++axis) {
    const Size size = source.shape[axis];
    sizes.push_back(map.edge != ir::Edge::none || axis == map.lookup_axis ? number(size) : "");
    if (!repeats) continue;
    const Size period = map.edge == ir::Edge::reflect ? max(2 * size - 2, 1) : size;
    const Size whole_periods = round_up(max(-map.offsets[axis], 0), period);
    divides_up_to(max(-map.offsets[axis], map.offsets[axis]).most() + period.most() + term.shape[axis].most());
    periods.push_back(number(period));
    in_period.push_back(remainder(text("at", axis, " + ", number(whole_periods)), period));
  }

  std::string name = new_name("tensor");
  declare(shaders::remap, {{"name", name},
                           {"Value", type_of(form)},
                           {"by_slice", form == Form::slice},
                           {"source", fetch(source, form)},
                           {"arguments", grid_arguments(source.shape)},
                           {"rank", source.shape.size()},
                           {"channel_axis", ir::channel_axis(source.shape)},
                           {"size", sizes},
                           {"period", periods},
                           {"in_period", in_period},
                           {"position", mapped_positions(term)},
                           {"lookup_axis", map.lookup_axis},
                           {"lookup", map.lookup_axis >= 0 ? fetch(*term.operands[1], Form::element) : ""},
                           {"fills", map.edge == ir::Edge::constant},
                           {"reflects", map.edge == ir::Edge::reflect},
                           {"clamps", map.edge == ir::Edge::edge},
                           {"wraps", map.edge == ir::Edge::wrap},
                           {"fill", ir::literal(map.fill)}});
  return name;
}

std::string ShaderAccessors::evaluate_reshape(const Term& term, Form form) {
  const ir::OpenGrid from = term.operands[0]->grid();
  const ir::OpenGrid to = term.grid();
  divides_up_to((term.moves_slices() ? to.height * to.width : element_count(term.shape)).most());
  std::string name = new_name("tensor");
  declare(shaders::reshape, {{"name", name},
                             {"Value", type_of(form)},
                             {"source", fetch(*term.operands[0], form)},
                             {"keeps_channels", term.moves_slices()},
                             {"from_batched", !surely_equal(from.images, 1)},
                             {"from_channels", number(from.channels)},
                             {"from_pixels", number(from.height * from.width)},
                             {"plane", quotient("index", from.height * from.width)},
                             {"image", quotient("c", from.channels)},
                             {"row", surely_equal(from.height, 1) ? "0" : quotient("index", from.width)},
                             {"column", surely_equal(from.height, 1) ? "index" : remainder("index", from.width)},
                             {"to_channels", number(to.channels)},
                             {"to_pixels", number(to.height * to.width)},
                             {"to_width", number(to.width)}});
  return name;
}

std::string ShaderAccessors::evaluate_concat(const Term& term, Form form) {
  const bool in_slices = form == Form::slice && term.axis == ir::channel_axis(term.shape);
  // The groups of a long concatenation often differ only in where their parts were cut, and then share a program.
  shares_offsets_ = shares_offsets_ || std::ssize(term.operands) == ir::Terms::most_parts;
  std::vector<std::string> sources;
  std::vector<std::string> arguments;
  Sizes sizes;
  for (const Term* part : term.operands) {
    sources.push_back(term.is_in_place && sources.empty() ? "" : fetch(*part, form));
    arguments.push_back(grid_arguments(part->shape));
    sizes.push_back(ceil_div(part->shape[term.axis], in_slices ? 4 : 1));
  }
  std::string name = new_name("tensor");
  declare(shaders::concat, {{"name", name},
                            {"Value", type_of(form)},
                            {"rank", term.shape.size()},
                            {"position", axis_positions(term.shape)},
                            {"axis", term.axis},
                            {"last", sources.size() - 1},
                            {"source", sources},
                            {"arguments", arguments},
                            {"is_in_place", term.is_in_place},
                            {"size", numbers(sizes)}});
  return name;
}

}  // namespace texelnet::compiler
