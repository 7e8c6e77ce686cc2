#include "execution/runner.hpp"

#include <algorithm>
#include <utility>

#include "execution/ports.hpp"
#include "graph/evaluate.hpp"
#include "graph/feedback.hpp"

namespace texelnet::execution {

using player::Datum;
using player::SourceData;

Runner::Runner(const graph::Graph& network, Workshop& workshop, bool may_spend_weights)
    : workshop_(workshop),
      stage_(with_states(network, workshop.settings), workshop, may_spend_weights),
      states_(graph(), workshop.settings),
      inputs_(graph().describe(given_inputs(graph()))),
      latest_(graph().outputs.size()) {
  for (const graph::Port& port : graph().outputs) {
    if (!port.is_hidden) exits_.emplace_back(port.name);
    outputs_.push_back(port.declared.value_or(TensorInfo{{}, {any_size}}));
    outputs_.back().name = port.name;
  }
  build_at_starting_sizes();
}

void Runner::build_at_starting_sizes() {
  std::vector<Given> given;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Shape& shape = inputs_[i].shape = starting_shape(graph(), graph().inputs[i], workshop_.settings);
    if (std::count(shape.begin(), shape.end(), any_size) == 0)
      given.push_back({&shape, inputs_[i].type, graph::Whereabouts::host});
  }
  if (given.size() < inputs_.size()) return;
  for (std::size_t i = 0; i < states_.ports().size(); ++i) {
    given.push_back({&states_[i].shape(), states_[i].type(), graph::Whereabouts::device});
  }

  const std::shared_ptr<Build>& build = stage_.build_for(given);
  course_.note(stage_, build);
  describe_outputs(*build);
  for (const graph::Port& port : states_.ports()) {
    const TensorInfo& next = outputs_[port.fed_by];
    if (build->division.output_operands[port.fed_by]) require_feedable(next.name, next.shape, next.type, graph(), port);
  }
  if (build->head && workshop_.settings.wait_for_build) build->head->finish_building();
}

// Those of a tail are its upper bounds, which are known only for the sizes that the build was made for.
void Runner::describe_outputs(const Build& build) {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    TensorInfo& info = outputs_[i];
    const std::optional<graph::Operand>& operand = build.division.output_operands[i];
    if (latest_[i] && !build.division.gives_from_tail(i)) {
      info.shape = latest_[i].shape();
      info.type = latest_[i].type();
    } else if (operand) {
      info.shape.resize(operand->sizes.size());
      const auto size_of = [&](const Size& size) { return build.is_at_first_sizes() ? size.usual() : any_size; };
      std::transform(operand->sizes.begin(), operand->sizes.end(), info.shape.begin(), size_of);
      info.type = operand->type;
    }
  }
}

std::optional<Datum> Runner::borrow(const SourceData& source, const graph::Port& input, bool waits) const {
  const auto refuse_if = [&](bool is_so, const char* fault) {
    require(!is_so, "the source of the input \"", input.name, "\" is the output of an engine that ", fault);
  };
  const std::shared_ptr<player::Lender> lender = source.lender.lock();
  refuse_if(lender == nullptr, "has been destroyed");
  require_support(workshop_.gl->device() != nullptr, "an output as a source needs the gl backend to run every layer");
  refuse_if(lender->device() != &workshop_.device(), "was built with another Context");

  std::optional<Datum> output = source.kept ? *source.kept : lender->lend(source.output, waits);
  if (!output) return std::nullopt;
  refuse_if(!*output, "has run no frame yet");
  require_feedable(source.output_name, output->shape(), output->type(), graph(), input);
  if (lender->runner() == this) output->own_output = static_cast<int>(source.output);
  if (output->tensor) output->tensor = output->tensor.cast(graph().values[input.value].type);
  return output;
}

bool Runner::take_sources(Frame& frame, std::span<const SourceData* const> sources, bool waits) const {
  frame.restart(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const SourceData& source = *sources[i];
    const graph::Port& port = graph().inputs[i];
    require(source.kind != SourceData::Kind::none, "the source of the input \"", port.name, "\" has no content");
    if (source.kind == SourceData::Kind::tensor) {
      frame.inputs[i].tensor = conform_input(graph(), port, source.tensor);
    } else if (source.kind == SourceData::Kind::output) {
      std::optional<Datum> output = borrow(source, port, waits);
      if (!output) return false;
      frame.inputs[i] = std::move(*output);
    } else {
      frame.pictures[i].source = source;
      size_picture(frame.pictures[i], graph(), port, workshop_.settings);
      frame.inputs[i].picture = &frame.pictures[i];
    }
  }
  return true;
}

bool Runner::advance(Frame& frame, bool waits, bool is_awaited) {
  course_.waits = waits;
  try {
    if (frame.phase == Frame::Phase::queued) start(frame);
    if (!run_.advance()) return false;
    finish(frame, is_awaited);
  } catch (...) {
    run_.clear();
    if (has_given_up_states_) states_.spoil(frame.era);
    throw;
  }
  run_.clear();
  return true;
}

void Runner::start(Frame& frame) {
  frame_ = &frame;
  frame.phase = Frame::Phase::running;
  frame.era = states_.era();
  has_given_up_states_ = false;
  run_.start(stage_);
  states_.hand_to(run_);
  course_.start(frame.checks);
  for (std::size_t i = 0; i < frame.inputs.size(); ++i) {
    inputs_[i].shape = frame.inputs[i].shape();
    run_.input(i) = std::exchange(frame.inputs[i], {});
  }
}

bool Runner::may_leave_to_tail(std::size_t output) const {
  const auto is_fed_by_it = [&](const graph::Port& state) { return state.fed_by == static_cast<int>(output); };
  return std::none_of(states_.ports().begin(), states_.ports().end(), is_fed_by_it);
}

std::optional<plan::Crossing> Runner::crossing_to(std::size_t output) const {
  const player::TargetData& target = frame_->targets[output];
  if (!target.is_picture()) return std::nullopt;
  const player::Held& held = run_.output(output).held;
  if (held) return exits_[output].crossing_for(*held.port, target, workshop_.device());

  const Build& build = *run_.last_build();
  require_support(!build.head || build.head->drawn() != nullptr,
                  "a picture as a target needs the gl backend to run every layer");
  const std::optional<graph::Operand>& operand = build.division.output_operands[output];
  fail(ErrorCode::unsupported, "the output \"", outputs_[output].name, "\" is ",
       operand && operand->value ? "a constant" : "finished on the host", ", so it can only be a tensor");
}

void Runner::before_last_draws(const Run& run) {
  for (std::size_t i = 0; i < exits_.size(); ++i) crossing_to(i);
  states_.give_up_for(run);
  has_given_up_states_ = true;
  std::fill(latest_.begin(), latest_.end(), Datum());
}

void Runner::finish(Frame& frame, bool is_awaited) {
  states_.take_from(run_);
  has_given_up_states_ = frame.checks.size() != 0;  // Those would never be judged if a target failed.
  for (std::size_t i = 0; i < latest_.size(); ++i) latest_[i] = run_.output(i);
  describe_outputs(*run_.last_build());
  for (std::size_t i = 0; i < exits_.size(); ++i) {
    if (const std::optional<plan::Crossing> crossing = crossing_to(i)) {
      exits_[i].draw(latest_[i].held, frame.targets[i], workshop_.program_for(*crossing));
    }
  }
  frame.start_reading(run_, is_awaited);
  frame.phase = Frame::Phase::drawn;
}

}  // namespace texelnet::execution
