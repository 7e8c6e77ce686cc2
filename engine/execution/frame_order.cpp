#include "execution/frame_order.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "execution/ports.hpp"

namespace texelnet::execution {
namespace {

using player::Access;
using player::SourceData;
using player::TargetData;

const std::string& name_of(const Source& source) { return Access::data(source).input; }
const std::string& name_of(const Target& target) { return Access::data(target).output; }

// Whether they have names. If so, each is put in its port's place, and the other places are null.
template <class End, class Data>
bool place_by_name(std::span<const End> ends, std::span<const graph::Port> ports, const char* kind,
                   std::vector<const Data*>& places) {
  places.assign(ports.size(), nullptr);
  const auto is_named = [](const End& end) { return !name_of(end).empty(); };
  if (std::none_of(ends.begin(), ends.end(), is_named)) return false;
  for (const End& end : ends) {
    require(is_named(end), "a frame must name each ", kind, " or none");
    const Data*& place = places[position_of(name_of(end), ports, kind)];
    require(place == nullptr, "the ", kind, " \"", name_of(end), "\" is named twice");
    place = &Access::data(end);
  }
  return true;
}

}  // namespace

std::span<const SourceData* const> FrameOrder::arrange(std::span<const Source> sources) {
  const std::span<const graph::Port> ports = given_inputs(graph_);
  if (!place_by_name(sources, ports, "input", sources_)) {
    require(sources.size() == ports.size(), "the network takes ", ports.size(),
            ports.size() == 1 ? " input" : " inputs", ports.size() == graph_.inputs.size() ? "" : " besides its state",
            ", not ", sources.size());
    for (std::size_t i = 0; i < ports.size(); ++i) sources_[i] = &Access::data(sources[i]);
  }
  for (std::size_t i = 0; i < ports.size(); ++i)
    require(sources_[i] != nullptr, "the input \"", ports[i].name, "\" is missing");
  return sources_;
}

std::span<const TargetData* const> FrameOrder::arrange(std::span<const Target> targets) {
  static const TargetData tensor;
  static const TargetData nowhere{.kind = TargetData::Kind::nowhere, .output = {}};
  if (!place_by_name(targets, shown_outputs(graph_), "output", targets_) && !targets.empty())
    place_by_position(targets);
  std::replace(targets_.begin(), targets_.end(), static_cast<const TargetData*>(nullptr),
               targets.empty() ? &tensor : &nowhere);
  return targets_;
}

// There is a target for every output, or for every one that feeds no state.
void FrameOrder::place_by_position(std::span<const Target> targets) {
  std::size_t taken = 0;
  for (int i = 0; i < std::ssize(targets_); ++i) {
    const auto is_fed_by_it = [&](const graph::Port& input) { return input.fed_by == i; };
    if (targets.size() != targets_.size() && std::any_of(graph_.inputs.begin(), graph_.inputs.end(), is_fed_by_it))
      continue;
    if (taken < targets.size()) targets_[i] = &Access::data(targets[taken]);
    ++taken;
  }
  require(taken == targets.size(), "the network has ", taken, taken == 1 ? " output" : " outputs",
          taken == targets_.size() ? "" : " besides its state", ", not ", targets.size());
}

}  // namespace texelnet::execution
