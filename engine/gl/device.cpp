#include "gl/device.hpp"

#include "core/text.hpp"
#include "gl/constants.hpp"
#include "gl/host_state.hpp"
#include "gl/program.hpp"

namespace texelnet::gl {

Device::Scope::Scope(Device& device, Entry entry) : device_(device), lock_(device.mutex_) {
  if (device_.open_scopes_ == 0 && !device_.lost_) {
    device_.context_->enter();
    if (device_.was_reset()) {
      device_.lost_ = true;
      device_.context_->leave();
    }
  }
  if (device_.lost_) fail(ErrorCode::context_lost, "the OpenGL context was lost. Build a new engine in a new context");
  ++device_.open_scopes_;
  if (!device_.host_state_) return;
  if (entry == Entry::checked) device_.clear_errors();
  holds_state_ = entry != Entry::looking && device_.host_state_->take(entry != Entry::replacing);
}

Device::Scope::~Scope() {
  if (holds_state_) device_.host_state_->give_back();
  device_.delete_discarded();
  if (--device_.open_scopes_ > 0) return;
  if (device_.host_relation() != HostRelation::adopted) device_.unbind_framebuffers();
  device_.context_->leave();
}

Device::Device(std::unique_ptr<PlatformContext> context) : context_(std::move(context)) {
  const Scope scope(*this);
  functions_ = std::make_unique<Functions>([&](const char* name) { return context_->get_proc_address(name); });
  driver_ = std::make_unique<Driver>(*functions_);
  if (host_relation() == HostRelation::adopted) host_state_ = std::make_unique<HostState>(*functions_, *driver_);
}

Device::~Device() = default;

std::shared_ptr<Program> Device::program(const std::string& vertex, const std::string& fragment,
                                         const CacheFolder& cache) {
  std::weak_ptr<Program>& known = programs_[vertex + fragment];
  std::shared_ptr<Program> program = known.lock();
  if (!program) known = program = std::make_shared<Program>(*this, vertex, fragment, cache);
  return program;
}

void Device::check(const char* doing) const {
  const Enum error = gl().GetError();
  if (error == 0) return;
  clear_errors();
  if (error == constant::out_of_memory) fail(ErrorCode::out_of_memory, "the GPU ran out of memory while ", doing);
  if (error == constant::context_lost || error == constant::context_lost_webgl) {
    lost_ = true;
    fail(ErrorCode::context_lost, "the OpenGL context was lost while ", doing);
  }
  fail(ErrorCode::driver, "the OpenGL driver reported error ", error, " while ", doing);
}

void Device::clear_errors() const {
  // Errors queue up, and a lost context may report itself for ever.
  for (int i = 0; i < 16 && gl().GetError() != 0;) ++i;
}

void Device::unbind_framebuffers() const noexcept {
  if (functions_ && !lost_) gl().BindFramebuffer(constant::framebuffer, 0);
}

void Device::abandon() {
  const std::lock_guard lock(mutex_);
  lost_ = true;
}

bool Device::was_reset() const {
  if (!driver_ || !driver_->reports_resets) return false;
  return (driver_->number >= 32 ? gl().GetGraphicsResetStatus : gl().GetGraphicsResetStatusEXT)() != 0;
}

void Device::discard(Sync fence) noexcept {
  const std::lock_guard lock(mutex_);
  discarded_fences_.push_back(fence);
}

void Device::discard(ObjectKind kind, Name name) noexcept {
  const std::lock_guard lock(mutex_);
  if (name != 0) discarded_.emplace_back(kind, name);
}

void Device::delete_discarded() noexcept {
  for (Sync fence : discarded_fences_) gl().DeleteSync(fence);
  discarded_fences_.clear();
  if (discarded_.empty()) return;
  for (const auto& [kind, name] : discarded_) {
    if (kind == ObjectKind::texture) gl().DeleteTextures(1, &name);
    if (kind == ObjectKind::buffer) gl().DeleteBuffers(1, &name);
    if (kind == ObjectKind::framebuffer) gl().DeleteFramebuffers(1, &name);
    if (kind == ObjectKind::vertex_array) gl().DeleteVertexArrays(1, &name);
    if (kind == ObjectKind::sampler) gl().DeleteSamplers(1, &name);
    if (kind == ObjectKind::query) gl().DeleteQueries(1, &name);
    if (kind == ObjectKind::shader) gl().DeleteShader(name);
    if (kind == ObjectKind::program) gl().DeleteProgram(name);
  }
  discarded_.clear();
  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
  textures.forget_unheld();
  uniforms.forget_unheld();
  weight_layouts.forget_unheld();
}

Object::Object(Device& device, ObjectKind kind) : device_(&device), kind_(kind) {
  if (kind == ObjectKind::texture) gl().GenTextures(1, &name_);
  if (kind == ObjectKind::buffer) gl().GenBuffers(1, &name_);
  if (kind == ObjectKind::framebuffer) gl().GenFramebuffers(1, &name_);
  if (kind == ObjectKind::vertex_array) gl().GenVertexArrays(1, &name_);
  if (kind == ObjectKind::sampler) gl().GenSamplers(1, &name_);
  if (kind == ObjectKind::program) name_ = gl().CreateProgram();
}

}  // namespace texelnet::gl
