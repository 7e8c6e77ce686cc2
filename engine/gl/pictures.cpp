#include "gl/pictures.hpp"

#include "gl/constants.hpp"

namespace texelnet::gl {

bool is_texture(const Device& device, Name name) { return device.gl().IsTexture(name) != 0; }

namespace {

Enum format_with(int channels) {
  return channels == 1 ? constant::red : channels == 3 ? constant::rgb : constant::rgba;
}

}  // namespace

void PlaneTexture::allocate(int width, int height, int channels) {
  gl().ActiveTexture(constant::texture0);
  gl().BindTexture(constant::texture_2d, name());
  if (width == width_ && height == height_ && channels == channels_) return;
  const int internal = channels == 1 ? constant::r8 : channels == 3 ? constant::rgb8 : constant::rgba8;
  gl().TexImage2D(constant::texture_2d, 0, internal, width, height, 0, format_with(channels), constant::unsigned_byte,
                  nullptr);
  width_ = width;
  height_ = height;
  channels_ = channels;
}

void PlaneTexture::upload(int width, int height, const PixelBuffer& buffer, std::size_t offset,
                          LastRow last_row) const {
  const PixelBuffer::Binding binding(buffer);
  gl().PixelStorei(constant::unpack_alignment, 1);
  upload_rows(height, last_row, [&](int row, int rows) {
    const std::size_t start = offset + static_cast<std::size_t>(row) * width * channels_;
    gl().TexSubImage2D(constant::texture_2d, 0, 0, row, width, rows, format_with(channels_), constant::unsigned_byte,
                       reinterpret_cast<const void*>(start));
  });
  gl().PixelStorei(constant::unpack_alignment, 4);
}

PictureSampler::Binding::Binding(const PictureSampler& sampler, std::span<const Name> textures)
    : sampler_(sampler), count_(static_cast<int>(textures.size())) {
  for (int unit = 0; unit < count_; ++unit) {
    sampler.gl().ActiveTexture(constant::texture0 + unit);
    sampler.gl().BindTexture(sampler.target_, textures[unit]);
    sampler.gl().BindSampler(unit, sampler.name());
  }
}

// A texture that stayed bound would outlive the host's deleting it in another context.
PictureSampler::Binding::~Binding() {
  for (int unit = 0; unit < count_; ++unit) {
    sampler_.gl().ActiveTexture(constant::texture0 + unit);
    sampler_.gl().BindTexture(sampler_.target_, 0);
    sampler_.gl().BindSampler(unit, 0);
  }
}

PictureSampler::PictureSampler(Device& device, bool external)
    : Object(device, ObjectKind::sampler), target_(external ? constant::texture_external : constant::texture_2d) {
  for (Enum filter : {constant::texture_min_filter, constant::texture_mag_filter}) {
    gl().SamplerParameteri(name(), filter, external ? constant::linear : constant::nearest);
  }
  for (Enum wrap : {constant::texture_wrap_s, constant::texture_wrap_t}) {
    gl().SamplerParameteri(name(), wrap, constant::clamp_to_edge);
  }
}

DrawingTo::DrawingTo(const Device& device, Name framebuffer, Name texture) : gl_(device.gl()), attached_(texture != 0) {
  gl_.BindFramebuffer(constant::framebuffer, framebuffer);
  if (attached_) {
    gl_.FramebufferTexture2D(constant::framebuffer, constant::color_attachment0, constant::texture_2d, texture, 0);
  }
}

DrawingTo::~DrawingTo() {
  if (attached_) {
    gl_.FramebufferTexture2D(constant::framebuffer, constant::color_attachment0, constant::texture_2d, 0, 0);
  }
}

bool DrawingTo::is_complete() const {
  return gl_.CheckFramebufferStatus(constant::framebuffer) == constant::framebuffer_complete;
}

TextureContents DrawingTo::contents() const {
  const auto ask = [&](Enum what) {
    int answer = 0;
    gl_.GetFramebufferAttachmentParameteriv(constant::framebuffer, constant::color_attachment0, what, &answer);
    return static_cast<Enum>(answer);
  };
  if (ask(constant::attachment_object_type) == 0) {
    gl_.GetError();  // Of attaching it.
    return TextureContents::not_2d;
  }
  const Enum type = ask(constant::attachment_component_type);
  if (type == 0) return TextureContents::nothing;
  if (type == constant::signed_int || type == constant::unsigned_int) return TextureContents::integers;
  const bool has_only_red = ask(constant::attachment_red_size) > 0 && ask(constant::attachment_green_size) == 0;
  return has_only_red ? TextureContents::grey : TextureContents::colors;
}

}  // namespace texelnet::gl
