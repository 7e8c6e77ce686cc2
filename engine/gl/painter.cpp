#include "gl/painter.hpp"

#include <numeric>
#include <utility>

#include "gl/constants.hpp"

namespace texelnet::gl {

Painter::Painter(const Object& vertex_array) : device_(vertex_array.device()), gl_(device_.gl()) {
  gl_.BindVertexArray(vertex_array.name());
  gl_.Disable(constant::dither);
  gl_.BlendFunc(constant::one, constant::one);
}

Painter::~Painter() {
  blend(false);
  if (corner_[0] != 0) gl_.Disable(constant::scissor_test);
}

void Painter::use(const Program& program) {
  if (std::exchange(program_, program.name()) != program.name()) gl_.UseProgram(program_);
}

void Painter::bind(int unit, const Texture& texture) {
  if (std::exchange(textures_.at(unit), texture.name()) == texture.name()) return;
  gl_.ActiveTexture(constant::texture0 + unit);
  gl_.BindTexture(constant::texture_2d_array, texture.name());
}

void Painter::bind(const UniformBuffer& buffer, std::ptrdiff_t offset, std::ptrdiff_t size) {
  gl_.BindBufferRange(constant::uniform_buffer, 0, buffer.name(), offset, size);
}

void Painter::set(int location, std::span<const int> ivec4s) {
  if (location >= 0) gl_.Uniform4iv(location, static_cast<int>(ivec4s.size() / 4), ivec4s.data());
}

void Painter::set(int location, std::span<const float> vec4s) {
  if (location >= 0) gl_.Uniform4fv(location, static_cast<int>(vec4s.size() / 4), vec4s.data());
}

void Painter::overwrite(const Framebuffer& framebuffer, OldContents old_contents) {
  if (std::exchange(framebuffer_, framebuffer.name()) == framebuffer.name()) return;
  gl_.BindFramebuffer(constant::framebuffer, framebuffer_);
  if (old_contents == OldContents::poisoned) {
    framebuffer.poison();
  } else if (old_contents == OldContents::invalidated && device_.driver().can_invalidate) {
    std::array<Enum, 8> attachments{};
    std::iota(attachments.begin(), attachments.end(), constant::color_attachment0);
    gl_.InvalidateFramebuffer(constant::framebuffer, framebuffer.targets(), attachments.data());
  }
}

void Painter::blend(bool enabled) {
  if (std::exchange(blends_, enabled) != enabled) (enabled ? gl_.Enable : gl_.Disable)(constant::blend);
}

void Painter::keep_channels(int count) {
  if (std::exchange(kept_channels_, count) != count) gl_.ColorMask(count < 1, count < 2, count < 3, 1);
}

void Painter::lay_over() {
  gl_.BlendFunc(constant::one, constant::one_minus_src_alpha);
  blend(true);
}

void Painter::confine(int width, int height) {
  if (corner_[0] == 0) gl_.Enable(constant::scissor_test);
  const std::array corner{width, height};
  if (std::exchange(corner_, corner) != corner) gl_.Scissor(0, 0, width, height);
}

void Painter::draw(int x, int y, int width, int height) {
  const std::array viewport{x, y, width, height};
  if (std::exchange(viewport_, viewport) != viewport) gl_.Viewport(x, y, width, height);
  gl_.DrawArrays(constant::triangles, 0, 3);
}

}  // namespace texelnet::gl
