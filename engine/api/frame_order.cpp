#include "api/frame_order.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "runtime/ends.hpp"

namespace texelnet::api {
namespace {

const std::string& name_of(const Source& source) { return runtime::Access::data(source).input; }
const std::string& name_of(const Target& target) { return runtime::Access::data(target).output; }

// Whether they have names. If so, each is put in its port's place.
template <class End>
bool place_by_name(std::span<const End> ends, std::span<const graph::Port> ports, const char* kind,
                   std::vector<End>& places) {
  const auto is_named = [](const End& end) { return !name_of(end).empty(); };
  if (std::none_of(ends.begin(), ends.end(), is_named)) return false;
  places.resize(std::max(places.size(), ports.size()));
  for (auto end = ends.begin(); end != ends.end(); ++end) {
    require(is_named(*end), "a frame must name each ", kind, " or none");
    const std::size_t position = position_of(name_of(*end), ports, kind);
    const auto has_same_port = [&](const End& other) { return position_of(name_of(other), ports, kind) == position; };
    require(std::none_of(ends.begin(), end, has_same_port), "the ", kind, " \"", name_of(*end), "\" is named twice");
    places[position] = *end;
  }
  return true;
}

}  // namespace

std::span<const graph::Port> FrameOrder::outputs() const {
  return {graph_.outputs.data(), graph_.outputs.size() - (tail_ ? tail_->graph().inputs.size() : 0)};
}

std::span<const Source> FrameOrder::arrange(std::span<const Source> sources) {
  const std::span<const graph::Port> ports = graph_.given_inputs();
  const bool has_names = place_by_name(sources, ports, "input", sources_);
  for (std::size_t i = 0; i < ports.size() && has_names; ++i) {
    const auto is_for_it = [&](const Source& source) { return position_of(name_of(source), ports, "input") == i; };
    require(std::any_of(sources.begin(), sources.end(), is_for_it), "the input \"", ports[i].name, "\" is missing");
  }
  require_input_count(graph_, sources.size());
  return has_names ? sources_ : sources;
}

std::span<const Target> FrameOrder::arrange(std::span<const Target> targets) {
  if (targets.empty()) return targets;
  targets_.resize(graph_.outputs.size());
  for (Target& target : targets_) target.discard();
  if (!place_by_name(targets, outputs(), "output", targets_)) place_by_position(targets);
  if (tail_) serve_tail(*tail_);
  return targets_;
}

// There is a target for every output, or for every one that feeds no state.
void FrameOrder::place_by_position(std::span<const Target> targets) {
  const std::size_t count = outputs().size();
  std::size_t taken = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto is_fed_by_it = [&](const graph::Feedback& feedback) { return feedback.output == i; };
    if (targets.size() != count && std::any_of(graph_.feedbacks.begin(), graph_.feedbacks.end(), is_fed_by_it))
      continue;
    if (taken < targets.size()) targets_[i] = targets[taken];
    ++taken;
  }
  require(taken == targets.size(), "the network has ", taken, taken == 1 ? " output" : " outputs",
          graph_.feedbacks.empty() ? "" : " besides its state", ", not ", targets.size());
}

// What the tail reads is read back only if one of its results is wanted.
void FrameOrder::serve_tail(const backends::HostTail& tail) {
  for (std::size_t i = 0; i < outputs().size(); ++i) {
    const runtime::TargetData& target = runtime::Access::data(targets_[i]);
    if (!tail.gives(i) || target.kind == runtime::TargetData::Kind::nowhere) continue;
    require_support(!target.is_picture(), "the output \"", outputs()[i].name,
                    "\" is finished on the host, so it can only be a tensor");
    for (std::size_t read = outputs().size(); read < targets_.size(); ++read) targets_[read].tensor();
  }
}

}  // namespace texelnet::api
