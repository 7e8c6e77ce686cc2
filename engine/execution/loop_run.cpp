#include "execution/loop_run.hpp"

#include <array>
#include <utility>

#include "graph/control.hpp"

namespace texelnet::execution {
namespace {

// Each holds a buffer, so a long loop must not let them pile up.
constexpr std::size_t most_open_checks = 64;

}  // namespace

void LoopRun::clear() {
  body_.clear();
  carried_.clear();
  turn_ = 0;
  is_in_turn_ = false;
}

bool LoopRun::advance(Build& build, std::span<player::Datum> values) {
  const graph::Node& loop = build.division.loop.value();
  for (std::size_t i = carried_.size(); i <= loop.definition->as_loop()->carried(); ++i)
    carried_.push_back(values[loop.inputs[1 + i]]);
  bool has_ended = false;
  blaming(loop.label(), [&] { has_ended = turn_all(build, loop, values); });
  if (!has_ended) return false;
  for (std::size_t i = 0; i < loop.outputs.size(); ++i) values[loop.outputs[i]] = carried_[i + 1];
  clear();
  return true;
}

bool LoopRun::turn_all(Build& build, const graph::Node& loop, std::span<const player::Datum> values) {
  for (const Index most = graph::most_turns(values[loop.inputs[0]].tensor); turn_ < most; ++turn_) {
    if (!is_in_turn_) {
      const Verdict verdict = test_condition(build);
      if (verdict != Verdict::goes_on) return verdict == Verdict::ends;
      start_turn(*build.body, loop, values);
    }
    if (!body_.advance()) return false;
    for (std::size_t i = 0; i < carried_.size(); ++i) carried_[i] = body_.output(i);
    body_.clear();
    is_in_turn_ = false;
  }
  return true;
}

LoopRun::Verdict LoopRun::test_condition(Build& build) {
  const bool is_on_host = static_cast<bool>(carried_[0].tensor);
  build.stops_at_loop = build.stops_at_loop || !is_on_host;
  if (!is_on_host && !course_.fetch(carried_, std::array{0})) return Verdict::waits;
  if (course_.checks->size() >= most_open_checks && !course_.fetch({}, {})) return Verdict::waits;
  return is_true(graph::operand_of(carried_[0].tensor)) ? Verdict::goes_on : Verdict::ends;
}

// The carried values are handed over, so that nothing else holds their textures when the body draws the next ones.
void LoopRun::start_turn(Stage& body, const graph::Node& loop, std::span<const player::Datum> values) {
  graph::require_turns_within_limit(course_.turns++);
  body_.start(body);
  body_.input(0) = {Tensor::from_integers({}, {turn_})};
  for (std::size_t i = 1; i + 1 < loop.inputs.size(); ++i) {
    body_.input(i) = i < carried_.size() ? std::exchange(carried_[i], {}) : values[loop.inputs[i + 1]];
  }
  carried_[0] = {};
  is_in_turn_ = true;
}

}  // namespace texelnet::execution
