#include "compiler/absorption.hpp"

#include <algorithm>

namespace texelnet::compiler {
namespace {

using ir::PerTerm;
using ir::Term;

// For a kernel that cannot be pending, or whose code would appear many times.
constexpr double prohibitive_fetches = 1e12;

// This keeps a fragment's loops far from any driver's limit.
constexpr double most_fetches_of_fragment = 4096;

// A pass's own price is the wary one. Its true one may be a third of that, so no more than this share of it is spent.
constexpr double share_of_pass_to_spend = 0.4;

void add(Effort& sum, const Effort& part, double times = 1) {
  sum.fetches += times * part.fetches;
  sum.operations += times * part.operations;
  sum.runs_kernel = sum.runs_kernel || part.runs_kernel;
}

// A chain of pointwise terms evaluates each of its members once, so those in `seen` are free.
Effort effort_in_chain(const Term& term, const PerTerm<bool>& is_stored, std::vector<const Term*>& seen,
                       bool evaluates) {
  if (term.is_scalar() || std::count(seen.begin(), seen.end(), &term) != 0) return {};
  seen.push_back(&term);
  if (is_stored[term] && !evaluates) return {1};

  const bool is_kernel = term.kind == Term::Kind::kernel;
  Effort effort{0, static_cast<double>(term.expression.cost), is_kernel};
  for (const Term* operand : term.operands) {
    if (term.kind == Term::Kind::pointwise) {
      add(effort, effort_in_chain(*operand, is_stored, seen, false));
      continue;
    }
    const Effort own = effort_of(*operand, is_stored);
    const bool is_swept = is_kernel && operand == term.operands[0];
    const bool is_taken_apart = !is_kernel && !term.moves_slices();
    add(effort, own, is_swept ? static_cast<double>(term.traits.fetches) : is_taken_apart ? 4 : 1);
    if (own.runs_kernel && (is_taken_apart || (is_kernel && !term.traits.mixes_channels)))
      effort.fetches += prohibitive_fetches;
  }
  if (is_kernel)
    effort.fetches += term.traits.may_be_pending ? static_cast<double>(term.traits.weights + 1) : prohibitive_fetches;
  return effort;
}

// It knows nothing of precisions, since the plans of one network must have the same passes in each.
double rough_time(const Fused& pass, const PerTerm<bool>& is_stored, const Prices& prices) {
  const Term& source = *pass.source;
  const ir::Grid grid = pass.result->room();
  const bool is_kernel = source.kind == Term::Kind::kernel;
  const Effort input = is_kernel && !pass.operands.empty() ? effort_of(*pass.operands[0], is_stored) : Effort();
  const Effort ending = effort_of_ending(pass, is_stored);

  const Index most_slices = !source.traits.mixes_channels ? 1 : prices.registers < 64 ? 2 : 4;
  const auto slices = static_cast<double>(std::min(grid.slices(), most_slices));
  const double pixels = source.traits.has_weights && !input.runs_kernel && grid.width > 3 ? 2 : 1;
  const double sweep = pixels * static_cast<double>(source.traits.fetches);
  const double fetches = sweep * input.fetches + slices * pixels * ending.fetches;
  if (fetches > most_fetches_of_fragment && (input.runs_kernel || ending.runs_kernel)) return prohibitive_fetches;

  const auto texels = static_cast<double>(grid.images * grid.slices() * grid.height * grid.width);
  Work work{.fragments = texels / slices / pixels, .loads = slices * static_cast<double>(source.traits.weights)};
  work.instructions = prices.fragment + pixels * work.loads + 3 * fetches + sweep * input.operations +
                      slices * pixels * (prices.target + ending.operations);
  work.waits = work.loads / prices.pipes.reads_in_wait;
  work.fetch(fetches, Storage::bfloat, prices);  // Its price lies between those of fp16 and fp32.
  work.bytes = 24 * texels;
  return work.time(prices) - (1 - share_of_pass_to_spend) * (prices.pass + prices.draw);
}

class Absorber {
 public:
  Absorber(Fusion& fusion, const PerTerm<bool>& has_one_reader, const Prices& prices)
      : fusion_(fusion), has_one_reader_(has_one_reader), prices_(prices), pass_of_(has_one_reader.size()) {
    for (const Fused& pass : fusion.passes) pass_of_[*pass.result] = &pass;
  }

  // Whether it has taken over one of the passes that it reads.
  bool absorbs_one(Fused& pass) {
    const std::vector<const Term*> swept = fused(pass, *pass.source).reads;
    const bool may_sweep_more = pass.source->kind != Term::Kind::kernel || pass.source->traits.mixes_channels;
    for (const Term* read : pass.reads) {
      if (pass_of_[*read] == nullptr || !has_one_reader_[*read]) continue;
      if (!may_sweep_more && std::count(swept.begin(), swept.end(), read) != 0) continue;

      const double apart = time_of(pass) + time_of(*pass_of_[*read]);
      fusion_.is_stored[*read] = false;
      Fused together = fused(pass, *pass.result);
      if (together.fits_in_a_shader() && time_of(together) < std::min(apart, prohibitive_fetches)) {
        fusion_.is_absorbed[*read] = true;
        pass = std::move(together);
        return true;
      }
      fusion_.is_stored[*read] = true;
    }
    return false;
  }

 private:
  Fused fused(const Fused& pass, const Term& result) const {
    return Fused::of(*pass.source, pass.operands, result, [&](const Term& term) { return fusion_.is_stored[term]; });
  }

  double time_of(const Fused& pass) const { return rough_time(pass, fusion_.is_stored, prices_); }

  Fusion& fusion_;
  const PerTerm<bool>& has_one_reader_;
  const Prices& prices_;
  PerTerm<const Fused*> pass_of_;
};

}  // namespace

Effort effort_of(const Term& term, const PerTerm<bool>& is_stored) {
  std::vector<const Term*> seen;
  return effort_in_chain(term, is_stored, seen, false);
}

Effort effort_of_ending(const Fused& pass, const PerTerm<bool>& is_stored) {
  std::vector<const Term*> given(pass.source->kind == Term::Kind::kernel ? 1 : 0, pass.source);
  return effort_in_chain(*pass.result, is_stored, given, true);
}

void absorb_small_passes(Fusion& fusion, const PerTerm<bool>& has_one_reader, const Prices& prices) {
  Absorber absorber(fusion, has_one_reader, prices);
  for (Fused& pass : fusion.passes) {
    // A pass that appends must not come to read its own texture.
    while (!pass.result->is_in_place && absorber.absorbs_one(pass)) {
    }
  }
  std::erase_if(fusion.passes, [&](const Fused& pass) { return !fusion.is_stored[*pass.result]; });
}

}  // namespace texelnet::compiler
