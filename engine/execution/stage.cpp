#include "execution/stage.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "graph/control.hpp"
#include "graph/resolve.hpp"

namespace texelnet::execution {
namespace {

// Folds the constants once, so that all builds have the very same weights.
graph::Graph with_folded_constants(graph::Graph graph) {
  if (!leaves_sizes_open(graph)) return graph;
  graph::Resolution resolution(std::move(graph));
  resolution.require_no_problems();
  resolution.graph.drop_unused_nodes();
  return std::move(resolution.graph);
}

}  // namespace

Stage::Stage(graph::Graph graph, Workshop& workshop, bool may_spend_weights)
    : graph_(with_folded_constants(std::move(graph))), workshop_(workshop), may_spend_weights_(may_spend_weights) {}

std::shared_ptr<SizeHistory> Stage::history_of_this_kind() const {
  for (const std::shared_ptr<Build>& build : builds_) {
    if (build->first_sizes().kinds == sizes_.kinds) return build->sizing.history();
  }
  return nullptr;
}

const std::shared_ptr<Build>& Stage::build_for(std::span<const Given> inputs) {
  sizes_.describe(graph_, inputs);
  if (const std::shared_ptr<SizeHistory> history = history_of_this_kind()) history->note(sizes_.variables);
  for (auto build = builds_.begin(); build != builds_.end(); ++build) {
    const bool is_of_this_kind = (*build)->first_sizes().kinds == sizes_.kinds;
    if (!is_of_this_kind || (*build)->sizing.is_too_general_for(sizes_.variables) || !(*build)->bind(sizes_)) continue;
    std::rotate(builds_.begin(), build, build + 1);
    return builds_.front();
  }

  if (!builds_.empty()) write_log(LogTag::compilation, "building again: ", builds_.front()->why_not_for(sizes_));

  // The old builds live until the new one has found their weights on the GPU.
  const std::shared_ptr<Build> made = make_build(inputs);
  add_later_stages(*made);
  std::erase_if(builds_, [&](const std::shared_ptr<Build>& old) {
    return made->holds_for(old->first_sizes()) && old->sizing.pattern() == made->sizing.pattern();
  });
  if (std::ssize(builds_) == workshop_.settings.sizes_kept) builds_.pop_back();
  return *builds_.insert(builds_.begin(), made);
}

std::shared_ptr<Build> Stage::make_build(std::span<const Given> inputs) try {
  std::shared_ptr<SizeHistory> history = history_of_this_kind();
  if (!history) history = std::make_shared<SizeHistory>();
  history->note(sizes_.variables);
  const auto divided = [&] { return std::make_shared<Build>(graph_, inputs, sizes_, workshop_.settings, history); };
  std::shared_ptr<Build> build = divided();

  // Tuning takes far too long to repeat whenever the engine grows.
  Settings settings = workshop_.settings;
  settings.tunes = settings.tunes && tuned_patterns_.insert(build->sizing.pattern()).second;
  settings.spent_weights = weights_spent_by(*build);
  try {
    build->sizing.make_room(build->division.counts);
    build->compile(workshop_, settings);
  } catch (const Error& error) {
    if (!build->sizing.has_spare_room() || error.code() == ErrorCode::context_lost) throw;
    write_log(LogTag::compilation, "building again with no room to spare, after: ", error.what());
    build = divided();
    build->sizing.fit_exactly(build->division.counts);
    build->compile(workshop_, settings);
  }
  build->sizing.note_capacities();
  return build;
} catch (const std::bad_alloc&) {
  fail(ErrorCode::out_of_memory, "there is too little memory to build the engine");
}

// What follows a stop may read the same weights, in the middle of a frame. That could not wait for them to come back.
SpentWeights Stage::weights_spent_by(const Build& build) const {
  if (!may_spend_weights_ || build.is_cut()) return SpentWeights::none;
  return leaves_sizes_open(graph_) ? SpentWeights::those_with_recipes : SpentWeights::all;
}

// Builds share the stages that follow them, so that those are not built again when this one grows.
void Stage::add_later_stages(Build& build) {
  const graph::Division& own = build.division;
  for (const std::shared_ptr<Build>& other : builds_) {
    const graph::Division& known = other->division;
    if (own.rest && known.rest && is_same_rest(*own.rest, *known.rest)) build.rest = other->rest;
    if (own.loop && known.loop && own.loop->definition == known.loop->definition) build.body = other->body;
  }
  if (own.rest && !build.rest) build.rest = std::make_shared<Stage>(*own.rest, workshop_);
  if (own.loop && !build.body) build.body = std::make_shared<Stage>(own.loop->definition->as_loop()->body(), workshop_);
}

}  // namespace texelnet::execution
