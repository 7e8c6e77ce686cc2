#pragma once

#include <cstdint>
#include <span>

#include "core/storage.hpp"
#include "gl/transfers.hpp"

namespace texelnet::gl {

// An array texture that is read without filtering.
class Texture : public Object {
 public:
  // `texels` may be null.
  Texture(Device& device, Storage storage, const Extent& extent, const void* texels);

  // Fills the corner of size `extent`. While a PixelBuffer is bound, `texels` is an offset into it.
  void upload(const Extent& extent, const void* texels, LastRow last_row) const;

  // Fills a strip, from memory.
  void upload(int width, const Strip& strip, const void* texels) const;

  Storage storage() const { return storage_; }

 private:
  Storage storage_;
};

// Neighbouring layers of a texture, as the targets of a draw.
class Framebuffer : public Object {
 public:
  Framebuffer(const Texture& texture, int first_layer, int targets);

  // Reads a corner of each target, one after the other, at 16 bytes a texel.
  // While a PixelBuffer is bound, `texels` is an offset into it.
  void read(int width, int height, void* texels) const;

  // Fills the targets with NaN.
  void poison() const;

  int targets() const { return targets_; }

 private:
  bool is_integer_;
  int targets_;
};

class UniformBuffer : public Object {
 public:
  UniformBuffer(Device& device, std::int64_t bytes);

  void write(std::int64_t first_byte, std::span<const std::uint32_t> words) const;
};

// Where a pass's uniform weights lie.
struct UniformRange {
  std::shared_ptr<const UniformBuffer> buffer;
  std::int64_t start = 0;
};

}  // namespace texelnet::gl
