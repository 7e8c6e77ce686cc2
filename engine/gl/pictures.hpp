#pragma once

#include <span>

#include "gl/transfers.hpp"

// Plain 2D textures, the host's and ours, as boundary draws read and write them.
namespace texelnet::gl {

// Pictures are bound to the first texture units: one for each plane of YUV.
inline constexpr int picture_units = 3;

bool is_texture(const Device& device, Name name);

// One to four channels of 8 bits.
class PlaneTexture : public Object {
 public:
  explicit PlaneTexture(Device& device) : Object(device, ObjectKind::texture) {}

  // Binds it. It takes new memory only if the size or the channels change.
  void allocate(int width, int height, int channels);

  // Then fills a corner, from rows without gaps that start `offset` bytes into `buffer`.
  void upload(int width, int height, const PixelBuffer& buffer, std::size_t offset, LastRow last_row) const;

 private:
  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
};

// Reads pictures in its own way, so that the parameters of the host's textures neither matter nor change.
class PictureSampler : public Object {
 public:
  // Binds the pictures to the first units, while this lives.
  class Binding {
   public:
    Binding(const PictureSampler& sampler, std::span<const Name> textures);
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

   private:
    const PictureSampler& sampler_;
    int count_;
  };

  // An external texture is filtered by the hardware. No other is, since floats may not allow it.
  PictureSampler(Device& device, bool external);

 private:
  Enum target_;
};

enum class TextureContents { not_2d, nothing, integers, grey, colors };

// Makes a framebuffer the target of draws, while it lives.
class DrawingTo {
 public:
  // With a `texture`, the framebuffer is ours, and has it attached meanwhile.
  DrawingTo(const Device& device, Name framebuffer, Name texture);
  DrawingTo(const DrawingTo&) = delete;
  DrawingTo& operator=(const DrawingTo&) = delete;
  ~DrawingTo();

  // These wait for the driver. OpenGL ES 3.0 tells a texture's format only while it is attached.
  bool is_complete() const;
  TextureContents contents() const;

 private:
  const Functions& gl_;
  bool attached_;
};

}  // namespace texelnet::gl
