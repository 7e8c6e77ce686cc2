#include "execution/executor.hpp"

#include <algorithm>

#include "execution/inspection.hpp"
#include "execution/ports.hpp"
#include "execution/report.hpp"
#include "graph/own_states.hpp"
#include "graph/resolve.hpp"
#include "player/readback.hpp"

namespace texelnet::execution {
namespace {

using gl::Entry;

// Settles all that the plans depend on.
Workshop& prepared(Workshop& workshop, const graph::Graph& network) {
  fit_settings(network, workshop.settings);
  if (workshop.settings.precision == Precision::automatic)
    workshop.settings.precision_choice = search_precision(network, workshop);
  workshop.settings.samples.clear();
  return workshop;
}

// Whether a later frame could need another build.
bool may_build_again(const Runner& runner) {
  const std::vector<Course::Step>& path = runner.course().path();
  return path.empty() || path[0].build->rest || path[0].build->body || leaves_sizes_open(runner.graph());
}

}  // namespace

Executor::Parts::Parts(const graph::Graph& network, Settings settings, runtime::GlBackend::DeviceSource source)
    : workshop(std::move(settings), std::move(source)),
      runner(network, prepared(workshop, network), /*may_spend_weights=*/true) {}

Executor::Executor(const graph::Graph& network, Settings settings, runtime::GlBackend::DeviceSource source) try {
  const graph::Graph whole = with_own_states(network, settings);
  parts_ = std::make_unique<Parts>(whole, std::move(settings), std::move(source));
  Workshop& workshop = parts_->workshop;
  const bool lists_gl = std::count(workshop.listed.begin(), workshop.listed.end(), workshop.gl) != 0;
  if (workshop.lists_only_gl()) workshop.gl->open();
  if (lists_gl && may_build_again(parts_->runner)) workshop.gl->try_to_open();
  device_ = workshop.gl->device();

  // What the callback refers to need not outlive the first build.
  if (workshop.builds == 0 && workshop.settings.progress) workshop.settings.progress(1);
  workshop.settings.progress = nullptr;
} catch (const std::bad_alloc&) {
  fail(ErrorCode::out_of_memory, "there is too little memory to build the engine");
}

Executor::~Executor() {
  try {
    const Turn turn(*this, Entry::looking);
    parts_.reset();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device deletes the objects when it next can.
  }
}

Executor::Turn::Turn(const Executor& executor, Entry entry) {
  if (executor.device_) scope_.emplace(*executor.device_, entry);
  lock_ = std::unique_lock(executor.mutex_);
}

std::vector<TensorInfo> Executor::inputs() const {
  const std::lock_guard lock(mutex_);
  return parts_->runner.inputs();
}

std::vector<TensorInfo> Executor::outputs() const {
  const std::lock_guard lock(mutex_);
  const std::vector<TensorInfo>& all = parts_->runner.outputs();
  return {all.begin(), all.begin() + std::ssize(shown_outputs(graph()))};
}

Json Executor::report() const {
  const std::lock_guard lock(mutex_);
  return execution::report(parts_->runner.course());
}

std::vector<Tensor> Executor::run(std::span<const Source> sources, std::span<const Target> targets) {
  const Turn turn(*this, Entry::checked);
  return parts_->frames.run(sources, targets);
}

// Whether every frame is drawn now.
bool Executor::catch_up(bool waits) {
  const Turn looking(*this, Entry::looking);
  FrameQueue& frames = parts_->frames;
  if (frames.is_all_drawn() || !(waits || frames.can_advance())) return frames.is_all_drawn();
  const Turn drawing(*this, frame_entry());
  return frames.advance(waits);
}

bool Executor::ready() {
  const Turn turn(*this, Entry::looking);
  return catch_up(false) && parts_->runner.course().is_built();
}

bool Executor::submit(std::span<const Source> sources, std::span<const Target> targets) {
  const Turn turn(*this, frame_entry());
  return parts_->frames.submit(sources, targets);
}

std::optional<std::vector<Tensor>> Executor::take(bool waits) {
  const Turn looking(*this, Entry::looking);
  if (!waits && !parts_->frames.has_news()) return std::nullopt;
  const Turn reading(*this, frame_entry());
  return parts_->frames.take(waits);
}

void Executor::reset_state() {
  const Turn turn(*this, Entry::looking);
  catch_up(true);
  parts_->runner.states().reset();
}

Tensor Executor::read_state(const std::string& input) {
  const Turn turn(*this, Entry::checked);
  parts_->frames.finish();
  return parts_->runner.states().read(input);
}

Tensor Executor::read_output(const std::string& output) {
  const Turn turn(*this, Entry::checked);
  const std::size_t position = position_of(output, shown_outputs(graph()), "output");
  parts_->frames.finish();
  const player::Datum& latest = parts_->runner.latest_output(position);
  require(static_cast<bool>(latest), "no frame has left the output \"", output, "\" to be read");
  return on_host(latest);
}

void Executor::write_state(const std::string& input, const Tensor& tensor) {
  const Turn turn(*this, Entry::looking);
  catch_up(true);
  parts_->runner.states().write(input, tensor);
}

void Executor::truncate_state(Index length) {
  const Turn turn(*this, Entry::checked);
  catch_up(true);
  parts_->runner.states().truncate(length);
}

std::optional<std::string> Executor::verify(const std::vector<Tensor>& inputs) {
  const Turn turn(*this, Entry::checked);
  catch_up(true);
  return execution::verify(parts_->runner, parts_->workshop, inputs);
}

Json Executor::profile(const std::vector<Tensor>& inputs) {
  const Turn turn(*this, Entry::checked);
  catch_up(true);
  return execution::profile(parts_->runner, parts_->workshop, inputs);
}

void Executor::require_lendable(std::size_t output) const {
  const std::lock_guard lock(mutex_);
  const char* needs_gl = "an output as a source needs the gl backend to run every layer";
  require_support(device_ != nullptr, needs_gl);
  for (const Course::Step& step : parts_->runner.course().path()) {
    const Build& build = *step.build;
    require_support(!build.head || build.head->drawn() != nullptr, needs_gl);
    require_support(build.stops_at_tail || !build.division.gives_from_tail(output), "the output \"",
                    graph().outputs[output].name, "\" is finished on the host, so it can only be a tensor");
  }
}

std::optional<player::Datum> Executor::lend(std::size_t output, bool waits) {
  const Turn turn(*this, Entry::looking);
  if (!catch_up(waits)) return std::nullopt;
  require_lendable(output);
  return parts_->runner.latest_output(output);
}

std::shared_ptr<const player::Datum> Executor::keep(std::size_t output) {
  const Turn turn(*this, Entry::looking);
  const std::string& name = graph().outputs[output].name;
  // Cutting a state back lets later frames draw over its end.
  for (const graph::Port& state : parts_->runner.states().ports())
    require(state.fed_by != static_cast<int>(output), "the output \"", name, "\" feeds a state: use read_state()");
  const std::optional<player::Datum> latest = lend(output, true);
  require(latest && *latest, "no frame has left the output \"", name, "\" to be kept");
  require_support(latest->shape() == parts_->runner.outputs()[output].shape, "the output \"", name,
                  "\" is finished on the host, so it can only be a tensor");
  const auto place = parts_->kept.insert(parts_->kept.end(), *latest);
  const auto let_go = [owner = weak_from_this(), place](const player::Datum*) {
    const std::shared_ptr<Executor> executor = owner.lock();
    if (!executor) return;
    try {
      const Turn own_turn(*executor, Entry::looking);
      executor->parts_->kept.erase(place);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it then goes with the engine.
    }
  };
  return {&*place, let_go};
}

Tensor Executor::read(const player::Datum& kept) {
  const Turn turn(*this, Entry::checked);
  return on_host(kept);
}

}  // namespace texelnet::execution
