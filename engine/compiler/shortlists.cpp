#include "compiler/shortlists.hpp"

#include <algorithm>
#include <optional>

#include "compiler/absorption.hpp"
#include "core/cache_folder.hpp"
#include "core/ranking.hpp"
#include "core/text.hpp"

namespace texelnet::compiler {
namespace {

using ir::PerTerm;
using ir::StoredInput;
using ir::Term;
using ir::Variant;

// A program of its own must gain its price, and this share of its work. The passes that use it share that.
constexpr double program_share_of_work = 0.05;

// How many passes take each form.
using Votes = std::map<std::string, int>;

// Keeps the variants that a hint asks for, if there are any.
template <class Property>
void narrow(std::vector<Variant>& variants, const std::string& hint, const Property& property) {
  const auto differs = [&](const Variant& variant) { return std::invoke(property, variant) != hint; };
  if (!hint.empty() && !std::all_of(variants.begin(), variants.end(), differs)) std::erase_if(variants, differs);
}

// What the readers of a result see in one texel: its slices and its pixels.
ir::Block texel_of(const Candidate& candidate) {
  const ir::Packing packing{{}, candidate.storage, candidate.variant.block};
  return {packing.slices_per_texel(), packing.pixels_per_texel()};
}

// It is part of the key of a cache entry, so a result of tuning is used only among the candidates that were timed.
Signature signature_of(const Fused& pass, Storage plain, const std::vector<Candidate>& candidates) {
  std::string work =
      text(pass.source->shape, pass.reads.size(), name_of(plain), candidates[0].storage == Storage::half_pairs);
  for (const Candidate& each : candidates) work += text(each.variant.name(), static_cast<Index>(each.variant.cost));
  return Signature{stable_hash(work)};
}

// Passes of one form can share a program, if their inputs and their activations are alike too.
std::string form_of(const Fused& pass, const Variant& variant) {
  if (!variant.earlier_passes.empty()) return "after " + form_of(pass, *variant.earlier_passes.back().variant);
  const ir::KernelTraits& traits = pass.source->traits;
  return text(Shape{traits.mixes_channels ? 0 : traits.weights / std::max<Index>(traits.fetches, 1),
                    variant.block.slices, variant.block.pixels, static_cast<Index>(variant.weights),
                    static_cast<Index>(variant.weight_storage), variant.taps, variant.winograd ? 1 : 0,
                    variant.is_mediump ? 1 : 0, std::min<Index>(variant.tiles_per_draw, 2)});
}

class Ranker {
 public:
  Ranker(const Fusion& fusion, const Precisions& precisions, const DeviceProfile& device, const Settings& settings)
      : fusion_(fusion),
        precisions_(precisions),
        device_(device),
        settings_(settings),
        offers_(fusion.passes.size()),
        forms_(fusion.passes.size()) {}

  // In order, since what suits a pass depends on how its input is stored.
  std::vector<Shortlist> rank_all(bool prices_programs) {
    PerTerm<StoredInput> stored(fusion_.is_stored.size());
    std::vector<Shortlist> shortlists;
    for (const Fused& pass : fusion_.passes) {
      const StoredInput input = pass.operands.empty() ? StoredInput{} : input_of(pass, stored);
      std::optional<Offer>& offer = offers_[shortlists.size()];
      if (!offer || offer->input != input) offer = offer_of(pass, input, moves_pairs(pass, stored));
      std::string& form = forms_[shortlists.size()];
      --votes_[form];
      // An output that no pass reads must not take a wider block than it needs, since all of that is read back.
      const bool may_share = pass.source->traits.has_variants && fusion_.is_read[*pass.result];
      shortlists.push_back(rank(pass, offer->candidates, prices_programs && may_share));
      const Candidate& best = shortlists.back().candidates[0];
      form = form_of(pass, best.variant);
      ++votes_[form];
      stored[*pass.result] = {best.variant.block, texel_of(best).slices == 2, texel_of(best).pixels == 2, false,
                              best.storage};
    }
    return shortlists;
  }

 private:
  // All of a kernel's variants. They are listed again only if its input changes.
  struct Offer {
    StoredInput input;
    std::vector<Candidate> candidates;
  };

  StoredInput input_of(const Fused& pass, const PerTerm<StoredInput>& stored) const {
    const Effort effort = effort_of(*pass.operands[0], fusion_.is_stored);
    StoredInput input = fetched_for(*pass.operands[0], stored);
    if (effort.fetches > 1) input = {.is_moved = true, .fetches = effort.fetches, .runs_kernel = effort.runs_kernel};

    // Of the terms that it fetches from, the first stands for all.
    const Term* fetched = pass.operands[0];
    while (!fusion_.is_stored[*fetched] && !fetched->operands.empty()) fetched = first_tensor_of(*fetched);
    const bool is_given = fetched->operands.empty();
    input.storage = is_given ? plain_storage(precisions_[*fetched], device_) : stored[*fetched].storage;
    return input;
  }

  static const Term* first_tensor_of(const Term& term) {
    return *std::find_if_not(term.operands.begin(), term.operands.end() - 1, std::mem_fn(&Term::is_scalar));
  }

  // How the stored term is laid out that reading `term` fetches. An activation passes on what it reads.
  StoredInput fetched_for(const Term& term, const PerTerm<StoredInput>& stored) const {
    if (fusion_.is_stored[term]) return stored[term];
    const bool keeps_addresses =
        term.kind == Term::Kind::pointwise || term.first_channel_of_part().value_or(1) % 8 == 0;
    return keeps_addresses ? fetched_for(*first_tensor_of(term), stored) : StoredInput{.is_moved = true};
  }

  static bool moves_pairs(const Fused& pass, const PerTerm<StoredInput>& stored) {
    const auto only_moves = [](const Term* term) {
      return term->kind == Term::Kind::remap && term->map.edge == ir::Edge::none;
    };
    const auto is_in_pairs = [&](const Term* term) { return stored[*term].is_paired || stored[*term].pairs_pixels; };
    return only_moves(pass.source) && std::all_of(pass.pending.begin(), pass.pending.end(), only_moves) &&
           std::all_of(pass.reads.begin(), pass.reads.end(), is_in_pairs);
  }

  // A term that the layers keep in 32 bits against the network's precision is also computed in 32.
  Precision arithmetic_of(const Fused& pass) const {
    const auto is_raised = [&](const Term* term) { return precisions_.is_raised[*term]; };
    const bool needs_fp32 = precisions_.has_raised_weights[*pass.source] || is_raised(pass.source) ||
                            std::any_of(pass.operands.begin(), pass.operands.end(), is_raised);
    return needs_fp32 ? Precision::fp32 : settings_.arithmetic;
  }

  // For a pass whose kernel has no variants, or that has no kernel. A short shader spends most of its time finding its
  // position, which several pixels can share.
  int plain_pixels(const Fused& pass, const ir::Situation& situation) const {
    const auto is_short = [](const Term* term) {
      return term->kind == Term::Kind::pointwise || term->is_scalar() || term->moves_slices();
    };
    const ir::Grid grid = pass.result->usual_grid();
    const Index fragments = grid.images * grid.slices() * grid.height * grid.width / 4;
    const auto is_kernel = [&](const Term* term) { return term != pass.source && term->kind == Term::Kind::kernel; };
    if (grid.width < 16 || pass.result->is_in_place || std::any_of(pass.pending.begin(), pass.pending.end(), is_kernel))
      return 1;
    if (!is_short(pass.source) || !std::all_of(pass.pending.begin(), pass.pending.end(), is_short) ||
        pass.reads.size() > 3 || fragments < device_.prices.fewest_fragments) {
      return situation.can_pair ? 2 : 1;
    }
    // A wide result in pairs takes as many targets as a convolution's, so that the two can share a texture.
    if (situation.can_pair && grid.width >= 128) return device_.most_target_bits() / texel_bits(Storage::half);
    return std::clamp(device_.most_target_bits() / texel_bits(situation.plain_storage), 1, 4);
  }

  Storage plain_storage_of(const Fused& pass) const { return plain_storage(precisions_[*pass.result], device_); }

  Offer offer_of(const Fused& pass, const StoredInput& input, bool moves_pairs) const {
    // Shaders read no infinity or NaN from pairs. So a pass with no variants uses them only if no pass reads its
    // result, or if it just moves values that were in pairs already. That result can then share a convolution's
    // texture.
    const bool has_variants = pass.source->traits.has_variants;
    const bool suits_pairs = has_variants || !fusion_.is_read[*pass.result] || moves_pairs;
    const ir::Situation situation{
        .device = device_,
        .weight_precision = precisions_.of_weights(*pass.source),
        .arithmetic = arithmetic_of(pass),
        .plain_storage = plain_storage_of(pass),
        .can_blend = device_.limits.blends_float && pass.is_additive(),
        .can_pair = plain_storage_of(pass) == Storage::half && device_.is_software() && suits_pairs &&
                    precisions_.may_pair(*pass.result),
        .narrows_losslessly = precisions_.is_narrowed[*pass.result],
        .input = input,
        .ending_fetches = effort_of_ending(pass, fusion_.is_stored).fetches,
        .passes = static_cast<int>(std::strtol(settings_.hint(Hint::conv_passes).c_str(), nullptr, 10))};

    std::vector<Variant> variants = has_variants ? pass.source->kernel->variants(situation)
                                                 : std::vector{Variant{.block = {1, plain_pixels(pass, situation)}}};
    const auto passes_of = [](const Variant& variant) { return text(variant.earlier_passes.size() + 1); };
    narrow(variants, settings_.hint(Hint::conv_passes), passes_of);
    // The other hints describe a convolution of one pass.
    for (const Hint hint :
         {Hint::conv_block, Hint::conv_weights, Hint::conv_taps, Hint::conv_winograd, Hint::conv_arithmetic}) {
      if (pass.source->traits.has_weights && !settings_.hint(hint).empty()) narrow(variants, "1", passes_of);
    }
    narrow(variants, settings_.hint(Hint::conv_block), &Variant::block_name);
    narrow(variants, settings_.hint(Hint::conv_weights), &Variant::weights_name);
    narrow(variants, settings_.hint(Hint::conv_taps), [](const Variant& variant) { return text(variant.taps); });
    narrow(variants, settings_.hint(Hint::conv_winograd),
           [](const Variant& variant) { return variant.winograd ? "1" : "0"; });

    narrow(variants, settings_.hint(Hint::conv_arithmetic),
           [](const Variant& variant) { return variant.arithmetic == Precision::fp16 ? "fp16" : "fp32"; });
    Offer offer{input, {}};
    for (const Variant& variant : variants) offer.candidates.push_back({variant, situation.storage_of(variant)});
    return offer;
  }

  Shortlist rank(const Fused& pass, std::vector<Candidate> candidates, bool prices_programs) const {
    for (Candidate& each : candidates) {
      if (!prices_programs) break;
      const auto others = votes_.find(form_of(pass, each.variant));
      const auto programs = static_cast<double>(each.variant.earlier_passes.size() + 1);
      const double price = programs * price_of_program(device_.prices) + program_share_of_work * each.variant.cost;
      each.variant.cost += price / (1 + (others == votes_.end() ? 0 : others->second));
    }
    candidates = cheapest_first(std::move(candidates), [](const Candidate& each) { return each.variant.cost; });
    std::erase_if(candidates,
                  [wanted = texel_of(candidates[0])](const Candidate& each) { return texel_of(each) != wanted; });
    return {signature_of(pass, plain_storage_of(pass), candidates), std::move(candidates)};
  }

  const Fusion& fusion_;
  const Precisions& precisions_;
  const DeviceProfile& device_;
  const Settings& settings_;
  std::vector<std::optional<Offer>> offers_;  // For each pass.
  std::vector<std::string> forms_;            // Likewise, of its best variant so far.
  Votes votes_;
};

}  // namespace

std::vector<Shortlist> make_shortlists(const Fusion& fusion, const Precisions& precisions, const DeviceProfile& device,
                                       const Settings& settings) {
  Ranker ranker(fusion, precisions, device, settings);
  ranker.rank_all(false);  // This finds what each pass would like for itself.
  ranker.rank_all(true);
  return ranker.rank_all(true);
}

}  // namespace texelnet::compiler
