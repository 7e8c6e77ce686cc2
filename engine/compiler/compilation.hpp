#pragma once

#include <memory>
#include <vector>

#include "compiler/outline.hpp"
#include "compiler/placement.hpp"
#include "compiler/schedule.hpp"
#include "plan/contents.hpp"
#include "plan/plan.hpp"

namespace texelnet::compiler {

// The second half of compiling. It ends in a plan, and needs no GL. The rest is for loading the plan, and for the tools
// that explain one: reports, verifying and tuning.
struct Compilation {
  // What a report says of a pass, beyond the plan.
  struct Counts {
    Number flops;
    std::vector<std::pair<Number, Index>> loop_turns;  // As in ir::Turns.
    std::vector<plan::Place> reads = {};
    std::size_t swept = 0;  // So many of the first of those are its kernel's operands.
    Index weight_bytes = 0;
  };
  // One of the plan's last inputs, which no frame gives: see ir::SizedConstant.
  struct SizedInput {
    std::vector<Number> arguments;
    const ir::SizedConstant* constant;
  };

  explicit Compilation(std::shared_ptr<const Outline> given, const Picks& picks = {});

  const Settings& settings() const { return outline->settings; }
  const Lowered& lowered() const { return outline->lowered; }
  // Of the plan's pass with this number.
  const ir::Term& source(std::size_t pass) const { return *schedule.tasks[pass].fused.source; }
  const ir::Term& result(std::size_t pass) const { return *schedule.tasks[pass].fused.result; }

  const std::shared_ptr<const Outline> outline;
  const Schedule schedule;  // It has a task for each pass.
  const Placement placement;
  plan::Plan plan;
  plan::Contents contents;
  std::vector<SizedInput> sized_inputs;
  std::vector<Counts> counts;
};

}  // namespace texelnet::compiler
