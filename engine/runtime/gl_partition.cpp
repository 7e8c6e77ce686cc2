#include "runtime/gl_partition.hpp"

#include "core/log.hpp"
#include "runtime/plan_report.hpp"
#include "runtime/profile.hpp"
#include "runtime/shared_variants.hpp"
#include "runtime/verify.hpp"

namespace texelnet::runtime {

using Scope = gl::Device::Scope;

GlPartition::GlPartition(std::shared_ptr<const compiler::Outline> outline, const compiler::Picks& picks,
                         std::shared_ptr<gl::Device> device, Player::Progress progress)
    : device_(std::move(device)), plan_(std::move(outline), picks) {
  for (const compiler::Pass& pass : plan_.passes) {
    if (!is_logged(LogTag::compilation)) break;
    write_log(LogTag::compilation, plan_.lowered().label(pass.source()), ": ", pass.result().shape, ", ",
              pass.task.variant.name(), ", draws: ", pass.draws.size());
  }
  const Scope scope(*device_);
  player_ = std::make_unique<Player>(plan_, *device_, plan_.settings().cache_folder, std::move(progress));
  pipeline_ = std::make_unique<Pipeline>(*player_);
  offered_variants_ = offer_variants(plan_, *device_);
}

GlPartition::~GlPartition() {
  try {
    const Scope scope(*device_);
    pipeline_.reset();
    player_.reset();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device deletes the objects when it next can.
  }
}

void GlPartition::finish_building() {
  const Scope scope(*device_);
  if (!is_built_) player_->finish_building();
  is_built_ = true;
}

bool GlPartition::ready() {
  const Scope scope(*device_, gl::Entry::looking);
  if (!is_built_ && player_->ready()) finish_building();
  return is_built_;
}

std::vector<Tensor> GlPartition::run(const std::vector<Tensor>& inputs) {
  const Scope scope(*device_);
  finish_building();
  return pipeline_->advance(inputs);
}

std::optional<std::string> GlPartition::verify(const backends::ReferenceFrame& reference) {
  const Scope scope(*device_);
  finish_building();
  pipeline_->load(reference.inputs);
  return verify_passes(*player_, reference);
}

std::optional<Json> GlPartition::profile(const std::vector<Tensor>& inputs) {
  const Scope scope(*device_);
  finish_building();
  pipeline_->load(inputs);
  return profile_passes(*player_);
}

void GlPartition::add_to(backends::DrawingReport& report) const {
  add_to_report(plan_, report);
  report.shared_bytes += player_->shared_bytes();
}

void GlPartition::reset_state() {
  const Scope scope(*device_, gl::Entry::looking);
  pipeline_->reset_state();
}

gl::Entry GlPartition::frame_entry() const {
  return plan_.settings().restore_state ? gl::Entry::restoring : gl::Entry::replacing;
}

bool GlPartition::submit(std::span<const Source> sources, std::span<const Target> targets) {
  const Scope scope(*device_, frame_entry());
  return ready() && pipeline_->submit(sources, targets);
}

std::optional<std::vector<Tensor>> GlPartition::take(bool waits) {
  const Scope looking(*device_, gl::Entry::looking);
  if (pipeline_->is_empty() && pipeline_->verdicts().has_news(waits)) {
    const Scope reading(*device_, frame_entry());
    pipeline_->verdicts().throw_if_unheard(waits);
  }
  if (pipeline_->is_empty() || !(waits || pipeline_->has_finished())) return std::nullopt;
  const Scope reading(*device_, frame_entry());
  return pipeline_->collect();
}

}  // namespace texelnet::runtime
