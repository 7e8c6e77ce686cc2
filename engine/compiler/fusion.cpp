#include "compiler/fusion.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/absorption.hpp"
#include "core/elements.hpp"
#include "core/half.hpp"

namespace texelnet::compiler {
namespace {

using ir::PerTerm;
using ir::Term;
using Kind = Term::Kind;

// What a convolution can afford to evaluate again for each tap: a Clip or a LeakyRelu, but no SiLU.
constexpr int most_pending_cost = 5;

// A shader has 16 texture units. These leave room for a kernel's tables.
constexpr int most_fetched_by_term = 12;
constexpr int most_fetched_by_pass = 14;

// It bounds a shader's length, and our recursion.
constexpr int most_pending_terms = 64;

// How the passes use a term.
struct Use {
  const Term* pass = nullptr;  // The stored term of one that evaluates or fetches it.
  bool shared = false;         // There are several.
  bool reread = false;         // One does so many times for each element.
  bool moved = false;          // One does so at other positions than its own.
  int pending_cost = 0;        // Of the pending terms between it and the pass.
  const Term* site = nullptr;  // The nearest term that reads it and is not a pending pointwise one.
  bool scattered = false;      // There are several, so it would be evaluated in several places of the GLSL.
};

// Tells the operands of `term` how they are used through it.
void hand_down(const Term& term, bool is_stored, PerTerm<Use>& uses) {
  const Use own = is_stored ? Use{&term} : uses[term];
  const Term* site = !is_stored && term.kind == Kind::pointwise ? own.site : &term;
  for (const Term* operand : term.operands) {
    Use& use = uses[*operand];
    use.scattered = use.scattered || own.scattered || (use.site != nullptr && use.site != site);
    use.site = site;
    const bool repeats = term.kind == Kind::remap && term.usual_count() >= 2 * operand->usual_count();
    use.shared = use.shared || own.shared || (use.pass != nullptr && use.pass != own.pass);
    use.pass = own.pass;
    use.reread = use.reread || own.reread || repeats || (term.kind == Kind::kernel && term.traits.rereads);
    use.moved = use.moved || own.moved || term.kind != Kind::pointwise;
    if (!is_stored) use.pending_cost = std::max(use.pending_cost, own.pending_cost + term.expression.cost);
  }
}

// Whether it weaves several parts of its source together, as a DepthToSpace does. No part of such an address can be
// kept out of a reader's loop.
bool interleaves(const Term& term) {
  const auto repeats = [](const ir::Digit& digit) { return digit.has_modulus(); };
  for (const Term* moved = &term; moved->kind == Kind::remap; moved = moved->operands[0]) {
    if (std::any_of(moved->map.digits.begin(), moved->map.digits.end(), repeats)) return true;
  }
  return false;
}

// Whether leaving it pending costs its readers no fetch, and little arithmetic.
bool is_cheap(const Term& term, const Use& use) {
  if (term.kind != Kind::pointwise)
    return term.is_scalar() || (term.moves_slices() && !(use.reread && interleaves(term)));
  const auto is_fetched = [](const Term* operand) { return !operand->is_scalar(); };
  return std::count_if(term.operands.begin(), term.operands.end(), is_fetched) <= 1 &&
         term.expression.cost + use.pending_cost <= most_pending_cost;
}

// Whether storing it could change its values. Such a term has one value for all its readers only if it is stored.
// Otherwise one may see it rounded and another not, and Equal(h, MaxPool(h)) would miss its peaks.
bool needs_rounding(const Term& term) {
  if (term.kind != Kind::pointwise || term.expression.role == ir::Role::test) return false;
  const auto is_inexact_scalar = [](const Term* operand) {
    const float value = operand->is_scalar() ? FloatReader(operand->value)[0] : 0;
    return std::abs(value) <= max_half && from_half(to_half(value)) != value;
  };
  return !term.only_picks() || std::any_of(term.operands.begin(), term.operands.end(), is_inexact_scalar);
}

// Readers come first, so that each term knows how often it would be evaluated if it stayed pending.
PerTerm<Use> store_what_is_costly(const std::deque<Term>& terms, PerTerm<bool>& is_stored) {
  PerTerm<Use> uses(terms.size());
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    const Use& use = uses[*term];
    if (use.pass == nullptr && !is_stored[*term]) continue;
    const bool needs_a_pass = term->kind == Kind::kernel && (!term->traits.is_inlined || use.reread);
    const bool is_data = needs_a_pass || (term->kind == Kind::constant && !term->is_scalar());
    const bool is_costly = (use.shared || use.reread) && !term->traits.is_inlined && !is_cheap(*term, use);
    if (is_data || is_costly || (use.scattered && needs_rounding(*term))) is_stored[*term] = true;
    hand_down(*term, is_stored[*term], uses);
  }
  return uses;
}

void store_what_is_too_large(const std::deque<Term>& terms, const PerTerm<Use>& uses, PerTerm<bool>& is_stored) {
  struct Size {
    int fetches = 0;
    int terms = 1;
  };
  PerTerm<Size> sizes(terms.size());
  const auto size_of = [&](const Term* term) { return is_stored[*term] ? Size{1, 1} : sizes[*term]; };
  for (const Term& term : terms) {
    if (uses[term].pass == nullptr && !is_stored[term]) continue;
    for (Size& size = sizes[term];;) {
      size = {};
      for (const Term* operand : term.operands) {
        size = {size.fetches + size_of(operand).fetches, size.terms + size_of(operand).terms};
      }
      if (size.fetches <= most_fetched_by_term && size.terms <= most_pending_terms) break;
      const auto is_smaller = [&](const Term* a, const Term* b) { return size_of(a).terms < size_of(b).terms; };
      is_stored[**std::max_element(term.operands.begin(), term.operands.end(), is_smaller)] = true;
    }
  }
}

PerTerm<bool> demanded_terms(const Lowered& lowered) {
  PerTerm<bool> demanded(lowered.terms.all().size());
  for (const Term& term : lowered.terms.all()) demanded[term] = term.must_be_stored || term.kind == Kind::input;
  for (const Term* output : lowered.read_back()) demanded[*output] = true;
  return demanded;
}

void collect_operands(const Term& term, const Fused::IsStored& is_stored, Fused& pass) {
  for (const Term* operand : &term == pass.source ? pass.operands : term.operands) {
    const bool is_fetched = operand != pass.source && is_stored(*operand);
    std::vector<const Term*>& list = is_fetched ? pass.reads : pass.pending;
    if (std::find(list.begin(), list.end(), operand) != list.end()) continue;
    if (!is_fetched) collect_operands(*operand, is_stored, pass);
    list.push_back(operand);
  }
}

// The last kernel that only this pass reads, and only at its own positions. Null if there is none. One with weights
// goes first, since the others are likelier to be absorbed.
const Term* kernel_to_join(const Fused& pass, const PerTerm<Use>& uses, const PerTerm<bool>& demanded) {
  const auto rank = [](const Term* term) { return std::pair(term->traits.has_weights, term->id); };
  const Term* latest = nullptr;
  for (const Term* read : pass.reads) {
    const bool can_join = read->kind == Kind::kernel && !demanded[*read] && !uses[*read].shared && !uses[*read].moved;
    if (can_join && (latest == nullptr || rank(read) > rank(latest))) latest = read;
  }
  return latest;
}

}  // namespace

Fused Fused::of(const Term& source, std::vector<const Term*> operands, const Term& result, const IsStored& is_stored) {
  Fused pass{&source, std::move(operands), &result};
  collect_operands(result, is_stored, pass);
  return pass;
}

bool Fused::fits_in_a_shader() const {
  const auto has_tables = [&](const Term* term) { return term != source && term->traits.has_weights; };
  const auto tables = 2 * std::count_if(pending.begin(), pending.end(), has_tables);
  return std::ssize(reads) + tables <= most_fetched_by_pass && std::ssize(pending) <= most_pending_terms;
}

bool Fused::is_additive() const {
  if (source == result) return true;
  const auto reads_source = [&](const Term* term) {
    return std::count(term->operands.begin(), term->operands.end(), source);
  };
  return result->expression.role == ir::Role::sum && reads_source(result) == 1 &&
         std::none_of(pending.begin(), pending.end(), reads_source);
}

namespace {

// `chosen` terms are stored too, but may still run in a kernel's shader.
Fusion fuse_storing(const Lowered& lowered, const std::vector<const Term*>& chosen) {
  const std::deque<Term>& terms = lowered.terms.all();
  const PerTerm<bool> demanded = demanded_terms(lowered);
  Fusion fusion{demanded, PerTerm<bool>(terms.size()), {}};
  for (const Term* term : chosen) fusion.is_stored[*term] = true;
  store_what_is_too_large(terms, store_what_is_costly(terms, fusion.is_stored), fusion.is_stored);
  // Again, to count the passes that were just added.
  const PerTerm<Use> uses = store_what_is_costly(terms, fusion.is_stored);

  const auto is_stored = [&](const Term& term) { return fusion.is_stored[term]; };
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    fusion.is_read[*term] = uses[*term].pass != nullptr;
    if (!is_stored(*term) || term->kind == Kind::input || term->kind == Kind::constant) continue;
    Fused pass = Fused::of(*term, term->operands, *term, is_stored);

    // A pointwise pass that is a kernel's only reader runs in that kernel's shader, which saves a texture and a draw.
    if (const Term* kernel = kernel_to_join(pass, uses, demanded)) {
      Fused joined = Fused::of(*kernel, kernel->operands, *term, is_stored);
      if (std::ssize(joined.reads) <= most_fetched_by_pass) {
        fusion.is_stored[*kernel] = false;
        pass = std::move(joined);
      }
    }
    fusion.passes.push_back(std::move(pass));
  }
  std::reverse(fusion.passes.begin(), fusion.passes.end());
  return fusion;
}

// The pending activations that could run at the end of the pass before them, and that a kernel would otherwise repeat
// for every tap and tile. Left out are those that would keep a sum from blending where that pays.
std::vector<const Term*> repeated_activations(const Lowered& lowered, Fusion fusion, const DeviceProfile& device) {
  const std::deque<Term>& terms = lowered.terms.all();
  const PerTerm<Use> uses = store_what_is_costly(terms, fusion.is_stored);
  const PerTerm<bool> demanded = demanded_terms(lowered);
  PerTerm<std::vector<const Term*>> readers(terms.size());
  for (const Term& term : terms) {
    if (uses[term].pass == nullptr && !fusion.is_stored[term]) continue;
    for (const Term* operand : term.operands) readers[*operand].push_back(&term);
  }
  const auto activation_after = [&](const Term& term) -> const Term* {
    if (demanded[term] || readers[term].size() != 1) return nullptr;
    const Term* reader = readers[term][0];
    return reader->kind == Kind::pointwise && !fusion.is_stored[*reader] && uses[*reader].reread ? reader : nullptr;
  };

  std::vector<const Term*> found;
  for (const Fused& pass : fusion.passes) {
    const ir::Kernel* kernel = pass.source->kernel.get();
    if (device.limits.blends_float && pass.is_additive() && kernel != nullptr && kernel->gains_by_blending(device))
      continue;
    const Term* last = pass.result;
    while (const Term* next = activation_after(*last)) last = next;
    if (last != pass.result) found.push_back(last);
  }
  return found;
}

}  // namespace

Fusion fuse(const Lowered& lowered, const DeviceProfile& device, const Settings& settings) {
  Fusion fusion = fuse_storing(lowered, {});
  // A software rasteriser's blocks are so large that an activation in the fetch costs little.
  if (!device.is_software()) fusion = fuse_storing(lowered, repeated_activations(lowered, std::move(fusion), device));

  if (settings.hint(Hint::passes_absorb) == "0") return fusion;

  PerTerm<bool> is_stored = fusion.is_stored;
  const PerTerm<Use> uses = store_what_is_costly(lowered.terms.all(), is_stored);
  const PerTerm<bool> demanded = demanded_terms(lowered);
  PerTerm<bool> has_one_reader(uses.size());
  for (const Term& term : lowered.terms.all()) {
    has_one_reader[term] = !demanded[term] && !uses[term].shared && !uses[term].scattered;
  }
  absorb_small_passes(fusion, has_one_reader, device.prices);
  return fusion;
}

}  // namespace texelnet::compiler
