#include "gl/device.hpp"

#include "core/text.hpp"
#include "gl/constants.hpp"
#include "gl/program.hpp"

namespace texelnet::gl {

Device::Scope::Scope(Device& device) : device_(device), lock_(device.mutex_) {
  if (device_.open_scopes_ == 0) device_.context_->enter();
  ++device_.open_scopes_;
}

Device::Scope::~Scope() {
  if (--device_.open_scopes_ > 0) return;
  device_.delete_discarded();
  device_.context_->leave();
}

Device::Device(std::unique_ptr<PlatformContext> context) : context_(std::move(context)) {
  const Scope scope(*this);
  functions_ = std::make_unique<Functions>([&](const char* name) { return context_->get_proc_address(name); });
  driver_ = std::make_unique<Driver>(*functions_);
}

Device::~Device() = default;

std::shared_ptr<Program> Device::program(const std::string& vertex, const std::string& fragment) {
  std::weak_ptr<Program>& known = programs_[vertex + fragment];
  std::shared_ptr<Program> program = known.lock();
  if (!program) known = program = std::make_shared<Program>(*this, vertex, fragment);
  return program;
}

void Device::check(const char* doing) const {
  const Enum error = gl().GetError();
  if (error == 0) return;
  // Errors queue up, and a lost context may report itself for ever.
  for (int i = 0; i < 16 && gl().GetError() != 0;) ++i;
  if (error == constant::out_of_memory) fail(ErrorCode::out_of_memory, "the GPU ran out of memory while ", doing);
  if (error == constant::context_lost || error == constant::context_lost_webgl) {
    fail(ErrorCode::context_lost, "the OpenGL context was lost while ", doing);
  }
  fail(ErrorCode::driver, "the OpenGL driver reported error ", error, " while ", doing);
}

void Device::discard(ObjectKind kind, Name name) noexcept {
  const std::lock_guard lock(mutex_);
  if (name != 0) discarded_.emplace_back(kind, name);
}

void Device::delete_discarded() noexcept {
  if (discarded_.empty()) return;
  for (const auto& [kind, name] : discarded_) {
    if (kind == ObjectKind::texture) gl().DeleteTextures(1, &name);
    if (kind == ObjectKind::buffer) gl().DeleteBuffers(1, &name);
    if (kind == ObjectKind::framebuffer) gl().DeleteFramebuffers(1, &name);
    if (kind == ObjectKind::vertex_array) gl().DeleteVertexArrays(1, &name);
    if (kind == ObjectKind::shader) gl().DeleteShader(name);
    if (kind == ObjectKind::program) gl().DeleteProgram(name);
  }
  discarded_.clear();
  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
}

Object::Object(Device& device, ObjectKind kind) : device_(&device), kind_(kind) {
  if (kind == ObjectKind::texture) gl().GenTextures(1, &name_);
  if (kind == ObjectKind::buffer) gl().GenBuffers(1, &name_);
  if (kind == ObjectKind::framebuffer) gl().GenFramebuffers(1, &name_);
  if (kind == ObjectKind::vertex_array) gl().GenVertexArrays(1, &name_);
  if (kind == ObjectKind::program) name_ = gl().CreateProgram();
}

}  // namespace texelnet::gl
