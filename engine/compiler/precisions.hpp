#pragma once

#include "compiler/lower.hpp"
#include "core/settings.hpp"

namespace texelnet::compiler {

// In which precision each term would be stored, and the weights of its kernel.
struct Precisions {
  Precision operator[](const ir::Term& term) const {
    return is_narrowed[term] ? Precision::fp16 : is_raised[term] ? Precision::fp32 : usual[term];
  }
  Precision of_weights(const ir::Term& term) const { return has_raised_weights[term] ? Precision::fp32 : usual[term]; }

  // Pairs lose infinities and the smallest halves, which only a user may give up.
  bool may_pair(const ir::Term& term) const { return is_chosen_fp16 || is_narrowed[term]; }

  ir::Packing packing(const ir::Term& term, Storage storage, const ir::Block& block = {}) const {
    return {term.room(), storage, block, is_narrowed[term] && holds_halves(storage) ? term.bounds.step : 1};
  }

  bool is_chosen_fp16;
  ir::PerTerm<Precision> usual;  // The user's, or else that of the layer's type.
  ir::PerTerm<bool> is_raised;   // It needs 32 bits whatever the usual precision is.
  ir::PerTerm<bool> has_raised_weights;
  ir::PerTerm<bool> is_narrowed;  // It would have 32 bits, but halves lose nothing of it.
};

// From the network's structure, and the settings' choice.
Precisions choose_precisions(const Lowered& lowered, const Settings& settings);

// How a device stores a term of this precision, unless it is a sum of several draws or a convolution's pairs.
Storage plain_storage(Precision precision, const DeviceProfile& device);

}  // namespace texelnet::compiler
