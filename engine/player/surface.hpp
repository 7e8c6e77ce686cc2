#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>

#include "gl/resources.hpp"
#include "ir/layout.hpp"

namespace texelnet::player {

// A texture of a plan, and the framebuffers that draw to it or read it.
class Surface {
 public:
  explicit Surface(std::shared_ptr<const gl::Texture> texture) : texture_(std::move(texture)) {}

  const gl::Texture& texture() const { return *texture_; }

  // It is made when it is first asked for.
  const gl::Framebuffer& framebuffer(const ir::Layout& layout, int page);

  // Equal stamps mean the same contents of the same surface.
  std::uint64_t stamp() const { return stamp_; }
  void note_new_contents();

 private:
  std::shared_ptr<const gl::Texture> texture_;
  std::map<std::array<int, 2>, gl::Framebuffer> framebuffers_;  // By their first layer, and their layers.
  std::uint64_t stamp_ = 0;
};

}  // namespace texelnet::player
