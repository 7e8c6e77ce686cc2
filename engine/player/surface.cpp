#include "player/surface.hpp"

#include <atomic>

namespace texelnet::player {

const gl::Framebuffer& Surface::framebuffer(const ir::Layout& layout, int page) {
  const int targets = layout.targets();
  return framebuffers_.try_emplace({page * targets, targets}, *texture_, page * targets, targets).first->second;
}

void Surface::note_new_contents() {
  static std::atomic<std::uint64_t> latest = 0;
  stamp_ = ++latest;
}

}  // namespace texelnet::player
