#include "runtime/tuning.hpp"

#include <algorithm>
#include <map>

#include "core/cache_folder.hpp"
#include "core/text.hpp"
#include "runtime/profile.hpp"

namespace texelnet::runtime {
namespace {

using compiler::Outline;
using compiler::Picks;
using compiler::Shortlist;
using compiler::Signature;

// The whole network is built once for each.
constexpr std::size_t most_candidates = 10;

// A variant must win by more than the noise to replace the default.
constexpr double least_tuning_gain = 1.03;

// An entry's value is the variant's name.
std::string cache_key_of(Signature signature, const gl::Device& device) {
  return text(device.driver().identity(), "variant.", static_cast<std::uint64_t>(signature));
}

// One for each signature that has several candidates and no pick.
std::map<Signature, const Shortlist*> open_shortlists(const Outline& outline, const Picks& picks) {
  std::map<Signature, const Shortlist*> open;
  for (const Shortlist& shortlist : outline.shortlists) {
    if (shortlist.candidates.size() > 1 && picks.count(shortlist.signature) == 0)
      open[shortlist.signature] = &shortlist;
  }
  return open;
}

// Builds the whole network with these picks, and gives the time of the passes of each signature.
std::map<Signature, double> time_with(const std::shared_ptr<const Outline>& outline, const Picks& picks,
                                      gl::Device& device) {
  const auto compilation = std::make_shared<const compiler::Compilation>(outline, picks);
  const gl::Device::Scope scope(device);  // One for each round, since its end deletes the round's objects.
  const std::unique_ptr<LoadedPlan> loaded = LoadedPlan::trial(compilation, device);

  std::vector<Tensor> inputs;
  const graph::Graph& graph = outline->lowered.graph;
  for (const TensorInfo& input : graph.describe(graph.inputs)) {
    inputs.emplace_back(input.shape, std::vector<float>(element_count(input.shape), 0.5F));
  }
  loaded->load(inputs);
  const std::vector<double> times = time_passes(loaded->player(), 3);

  std::map<Signature, double> totals;
  for (std::size_t i = 0; i < times.size(); ++i) totals[compilation->schedule.tasks[i].signature] += times[i];
  return totals;
}

}  // namespace

Picks cached_picks(const Outline& outline, const gl::Device& device) {
  const CacheFolder cache(outline.settings.cache_folder);
  Picks picks;
  for (const auto& [signature, shortlist] : open_shortlists(outline, {})) {
    const std::optional<std::string> name = cache.read("tuning", cache_key_of(signature, device));
    for (std::size_t i = 0; name && i < shortlist->candidates.size(); ++i) {
      if (shortlist->candidates[i].variant.name() == *name) picks.emplace(signature, i);
    }
  }
  return picks;
}

bool has_untuned_passes(const Outline& outline, const Picks& picks) { return !open_shortlists(outline, picks).empty(); }

Picks tune(const std::shared_ptr<const Outline>& outline, gl::Device& device, Picks known) {
  const std::map<Signature, const Shortlist*> open = open_shortlists(*outline, known);
  std::size_t rounds = 0;
  for (const auto& entry : open) rounds = std::max(rounds, std::min(entry.second->candidates.size(), most_candidates));

  // Each round puts every open pass on its next candidate. The defaults run again in one more, in case the device was
  // still warming up in the first.
  Picks trial = known;
  std::map<Signature, double> to_beat;
  for (std::size_t round = 0; round <= rounds; ++round) {
    for (const auto& [signature, shortlist] : open) trial[signature] = round < shortlist->candidates.size() ? round : 0;
    const std::map<Signature, double> times = time_with(outline, trial, device);
    for (const auto& [signature, shortlist] : open) {
      const double time = times.at(signature) / (trial[signature] == 0 ? least_tuning_gain : 1);
      if (round > 0 && time >= to_beat[signature]) continue;
      to_beat[signature] = time;
      known[signature] = trial[signature];
    }
    if (outline->settings.progress)
      outline->settings.progress(static_cast<double>(round + 1) / static_cast<double>(rounds + 1));
  }

  const CacheFolder cache(outline->settings.cache_folder);
  for (const auto& [signature, shortlist] : open) {
    cache.write("tuning", cache_key_of(signature, device), shortlist->candidates[known[signature]].variant.name());
  }
  return known;
}

}  // namespace texelnet::runtime
