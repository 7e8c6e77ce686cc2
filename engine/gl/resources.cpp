#include "gl/resources.hpp"

#include <array>
#include <limits>
#include <vector>

#include "core/text.hpp"
#include "gl/constants.hpp"

namespace texelnet::gl {
namespace {

struct Format {
  Enum internal;
  Enum channels;
  Enum type;
};

Format format_of(Storage storage) {
  if (storage == Storage::bfloat) return {constant::rgba16ui, constant::rgba_integer, constant::unsigned_short};
  if (is_integer(storage)) return {constant::rgba32ui, constant::rgba_integer, constant::unsigned_int};
  if (holds_bytes(storage)) return {constant::rgba8, constant::rgba, constant::unsigned_byte};
  if (storage == Storage::half) return {constant::rgba16f, constant::rgba, constant::half_float};
  return {constant::rgba32f, constant::rgba, constant::float_type};
}

}  // namespace

Texture::Texture(Device& device, Storage storage, const Extent& extent, const void* texels)
    : Object(device, ObjectKind::texture), storage_(storage) {
  constexpr Enum target = constant::texture_2d_array;
  const Format format = format_of(storage);
  gl().BindTexture(target, name());
  for (Enum filter : {constant::texture_min_filter, constant::texture_mag_filter}) {
    gl().TexParameteri(target, filter, constant::nearest);
  }
  for (Enum wrap : {constant::texture_wrap_s, constant::texture_wrap_t}) {
    gl().TexParameteri(target, wrap, constant::clamp_to_edge);
  }
  gl().TexImage3D(target, 0, static_cast<int>(format.internal), extent.width, extent.height, extent.layers, 0,
                  format.channels, format.type, texels);
}

void Texture::upload(const Extent& extent, const void* texels, LastRow last_row) const {
  const Format format = format_of(storage_);
  const auto row_bytes = static_cast<std::size_t>(extent.width) * texel_bytes(storage_);
  const int layers_at_once = last_row == LastRow::apart ? 1 : extent.layers;
  gl().BindTexture(constant::texture_2d_array, name());
  for (int layer = 0; layer < extent.layers; layer += layers_at_once) {
    upload_rows(extent.height, last_row, [&](int row, int rows) {
      const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(texels) + row_bytes * (layer * extent.height + row);
      gl().TexSubImage3D(constant::texture_2d_array, 0, 0, row, layer, extent.width, rows, layers_at_once,
                         format.channels, format.type, reinterpret_cast<const void*>(start));
    });
  }
}

void Texture::upload(int width, const Strip& strip, const void* texels) const {
  const Format format = format_of(storage_);
  gl().BindTexture(constant::texture_2d_array, name());
  gl().TexSubImage3D(constant::texture_2d_array, 0, 0, strip.first_row, strip.layer, width, strip.rows, 1,
                     format.channels, format.type, texels);
}

Framebuffer::Framebuffer(const Texture& texture, int first_layer, int targets)
    : Object(texture.device(), ObjectKind::framebuffer), is_integer_(is_integer(texture.storage())), targets_(targets) {
  gl().BindFramebuffer(constant::framebuffer, name());
  std::vector<Enum> attachments;
  for (int i = 0; i < targets; ++i) {
    attachments.push_back(constant::color_attachment0 + i);
    gl().FramebufferTextureLayer(constant::framebuffer, attachments.back(), texture.name(), 0, first_layer + i);
  }
  gl().DrawBuffers(targets, attachments.data());
  if (gl().CheckFramebufferStatus(constant::framebuffer) != constant::framebuffer_complete) {
    device().check("making a framebuffer");
    fail(ErrorCode::driver, "the driver cannot draw to ", targets, " layers of ", name_of(texture.storage()));
  }
}

void Framebuffer::read(int width, int height, void* texels) const {
  // These are the only formats that float and integer targets are sure to read back in.
  const Format format = format_of(is_integer_ ? Storage::single_bits : Storage::single);
  gl().BindFramebuffer(constant::framebuffer, name());
  for (int i = 0; i < targets_; ++i) {
    gl().ReadBuffer(constant::color_attachment0 + i);
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(texels) + std::size_t{16} * width * height * i;
    gl().ReadPixels(0, 0, width, height, format.channels, format.type, reinterpret_cast<void*>(start));
  }
}

void Framebuffer::poison() const {
  std::array<float, 4> floats{};
  floats.fill(std::numeric_limits<float>::quiet_NaN());
  const std::array<unsigned, 4> words{~0U, ~0U, ~0U, ~0U};
  gl().BindFramebuffer(constant::framebuffer, name());
  for (int i = 0; i < targets_; ++i) {
    if (is_integer_) {
      gl().ClearBufferuiv(constant::color, i, words.data());
    } else {
      gl().ClearBufferfv(constant::color, i, floats.data());
    }
  }
}

UniformBuffer::UniformBuffer(Device& device, std::int64_t bytes) : Object(device, ObjectKind::buffer) {
  gl().BindBuffer(constant::uniform_buffer, name());
  gl().BufferData(constant::uniform_buffer, static_cast<std::ptrdiff_t>(bytes), nullptr, constant::static_draw);
}

void UniformBuffer::write(std::int64_t first_byte, std::span<const std::uint32_t> words) const {
  gl().BindBuffer(constant::uniform_buffer, name());
  gl().BufferSubData(constant::uniform_buffer, static_cast<std::ptrdiff_t>(first_byte),
                     static_cast<std::ptrdiff_t>(words.size_bytes()), words.data());
}

}  // namespace texelnet::gl
