#include "runtime/fusion.hpp"

#include <algorithm>

namespace texelnet::runtime {
namespace {

using glsl::Term;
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
};

void hand_down(const Term& term, std::vector<Use>& uses) {
  const Use own = term.stored ? Use{&term} : uses[term.id];
  for (const Term* operand : term.operands) {
    Use& use = uses[operand->id];
    const bool repeats = term.kind == Kind::remap && element_count(term.shape) >= 2 * element_count(operand->shape);
    use.shared = use.shared || own.shared || (use.pass != nullptr && use.pass != own.pass);
    use.pass = own.pass;
    use.reread = use.reread || own.reread || repeats || (term.kind == Kind::kernel && term.kernel.rereads);
    use.moved = use.moved || own.moved || term.kind != Kind::pointwise;
    if (!term.stored) use.pending_cost = std::max(use.pending_cost, own.pending_cost + term.cost);
  }
}

// Whether leaving it pending costs its readers no fetch, and little arithmetic.
bool is_cheap(const Term& term, const Use& use) {
  if (term.kind != Kind::pointwise) return term.is_scalar() || term.moves_slices();
  const auto is_fetched = [](const Term* operand) { return !operand->is_scalar(); };
  return std::count_if(term.operands.begin(), term.operands.end(), is_fetched) <= 1 &&
         term.cost + use.pending_cost <= most_pending_cost;
}

// Readers come first, so that each term knows how often it would be evaluated if it stayed pending.
std::vector<Use> store_what_is_costly(glsl::Terms& terms) {
  std::vector<Use> uses(terms.all.size());
  for (auto term = terms.all.rbegin(); term != terms.all.rend(); ++term) {
    const Use& use = uses[term->id];
    if (use.pass == nullptr && !term->stored) continue;
    const bool is_data = term->kind == Kind::kernel || (term->kind == Kind::constant && !term->is_scalar());
    term->stored = term->stored || is_data || ((use.shared || use.reread) && !is_cheap(*term, use));
    hand_down(*term, uses);
  }
  return uses;
}

void store_what_is_too_large(glsl::Terms& terms, const std::vector<Use>& uses) {
  struct Size {
    int fetches = 0;
    int terms = 1;
  };
  std::vector<Size> sizes(terms.all.size());
  const auto size_of = [&](const Term* term) { return term->stored ? Size{1, 1} : sizes[term->id]; };
  for (Term& term : terms.all) {
    if (uses[term.id].pass == nullptr && !term.stored) continue;
    for (Size& size = sizes[term.id];;) {
      size = {};
      for (const Term* operand : term.operands) {
        size = {size.fetches + size_of(operand).fetches, size.terms + size_of(operand).terms};
      }
      if (size.fetches <= most_fetched_by_term && size.terms <= most_pending_terms) break;
      const auto is_smaller = [&](const Term* a, const Term* b) { return size_of(a).terms < size_of(b).terms; };
      (*std::max_element(term.operands.begin(), term.operands.end(), is_smaller))->stored = true;
    }
  }
}

void collect_operands(const Term& term, Fused& pass) {
  for (const Term* operand : term.operands) {
    std::vector<const Term*>& list = operand->stored && operand != pass.source ? pass.reads : pass.pending;
    if (std::find(list.begin(), list.end(), operand) != list.end()) continue;
    if (&list == &pass.pending) collect_operands(*operand, pass);
    list.push_back(operand);
  }
}

Fused pass_of(Term& source, Term& result) {
  Fused pass{&source, &result, {}, {}};
  collect_operands(result, pass);
  return pass;
}

}  // namespace

bool Fused::is_additive() const {
  if (source == result) return true;
  const auto reads_source = [&](const Term* term) {
    return std::count(term->operands.begin(), term->operands.end(), source);
  };
  return result->is_sum() && reads_source(result) == 1 && std::none_of(pending.begin(), pending.end(), reads_source);
}

std::vector<Fused> fuse(glsl::Terms& terms, const std::vector<Term*>& outputs) {
  for (Term* output : outputs) {
    if (output != nullptr) output->stored = true;
  }
  std::vector<bool> demanded;
  for (Term& term : terms.all) {
    term.stored = term.stored || term.kind == Kind::input;
    demanded.push_back(term.stored);
  }
  store_what_is_too_large(terms, store_what_is_costly(terms));
  const std::vector<Use> uses = store_what_is_costly(terms);  // Again, to count the passes that were just added.

  // A pointwise pass that is a kernel's only reader runs in that kernel's shader, which saves a texture and a draw.
  std::vector<Fused> passes;
  for (auto term = terms.all.rbegin(); term != terms.all.rend(); ++term) {
    if (!term->stored || term->kind == Kind::input || term->kind == Kind::constant) continue;
    Fused pass = pass_of(*term, *term);
    int latest = -1;
    for (const Term* read : pass.reads) {
      const Use& use = uses[read->id];
      if (read->kind == Kind::kernel && !demanded[read->id] && !use.shared && !use.moved)
        latest = std::max(latest, read->id);
    }
    if (latest >= 0) {
      const Fused merged = pass_of(terms.all[latest], *term);
      if (std::ssize(merged.reads) <= most_fetched_by_pass) {
        merged.source->stored = false;
        pass = merged;
      }
    }
    pass.is_read = uses[term->id].pass != nullptr;
    passes.push_back(pass);
  }
  std::reverse(passes.begin(), passes.end());
  return passes;
}

}  // namespace texelnet::runtime
