#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "compiler/fusion.hpp"
#include "compiler/precisions.hpp"
#include "core/settings.hpp"

namespace texelnet::compiler {

// A variant, and how its result would be stored.
struct Candidate {
  ir::Variant variant;
  Storage storage;
};

// Passes with the same signature do the same work, and have the same shortlist.
enum class Signature : std::uint64_t {};

// The variants of one pass, from the cheapest on. The first is the default. Any other can take its place without
// changing what suits the other passes.
struct Shortlist {
  Signature signature;
  std::vector<Candidate> candidates;
};

// Which candidate to take in place of the default, by its position in the shortlist.
using Picks = std::map<Signature, std::size_t>;

// A shortlist for each pass, by the device's prices and within the settings' hints.
std::vector<Shortlist> make_shortlists(const Fusion& fusion, const Precisions& precisions, const DeviceProfile& device,
                                       const Settings& settings);

}  // namespace texelnet::compiler
