#include "runtime/gl_partition.hpp"

#include "core/log.hpp"
#include "runtime/plan_report.hpp"
#include "runtime/shared_variants.hpp"
#include "runtime/verify.hpp"

namespace texelnet::runtime {

using Scope = gl::Device::Scope;

GlPartition::GlPartition(std::shared_ptr<const compiler::Compilation> compilation, std::shared_ptr<gl::Device> device,
                         const Settings& settings)
    : device_(std::move(device)) {
  const Scope scope(*device_);
  loaded_ = std::make_unique<LoadedPlan>(std::move(compilation), *device_, settings);
  const compiler::Compilation& compiled = loaded_->compilation();
  offered_layouts_ = offer_variants(compiled, *device_);
  for (std::size_t i = 0; i < compiled.plan.passes.size() && is_logged(LogTag::compilation); ++i) {
    write_log(LogTag::compilation, compiled.plan.passes[i].label, ": ", compiled.result(i).shape, ", ",
              compiled.schedule.tasks[i].variant.name(), ", draws: ", loaded_->player().bound_passes()[i].draws.size());
  }
}

GlPartition::~GlPartition() {
  try {
    const Scope scope(*device_, gl::Entry::looking);
    loaded_.reset();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device deletes the objects when it next can.
  }
}

void GlPartition::finish_building() {
  const Scope looking(*device_, gl::Entry::looking);
  if (is_built_) return;
  const Scope scope(*device_);
  loaded_->player().finish_building();
  is_built_ = true;
}

bool GlPartition::ready() {
  const Scope scope(*device_, gl::Entry::looking);
  if (!is_built_ && loaded_->player().ready()) finish_building();
  return is_built_;
}

void GlPartition::draw(player::Checks& checks) {
  player::Player& player = loaded_->player();
  loaded_->load_sized_inputs();
  player.draw();
  if (player.verdicts()) checks.add_verdicts(player.held(player.verdicts()), player.plan().failures);
}

std::vector<Tensor> GlPartition::run(const std::vector<Tensor>& inputs) {
  const Scope scope(*device_);
  finish_building();
  player::SpareBuffers buffers;
  player::Checks checks(buffers);
  loaded_->load(inputs);
  draw(checks);
  checks.judge();
  return loaded_->read_outputs();
}

std::optional<std::string> GlPartition::verify(const backends::ReferenceFrame& reference) {
  const Scope scope(*device_);
  finish_building();
  loaded_->load(reference.inputs);
  return verify_passes(*loaded_, reference);
}

void GlPartition::add_to(backends::DrawingReport& report) const { add_to_report(*loaded_, report); }

}  // namespace texelnet::runtime
