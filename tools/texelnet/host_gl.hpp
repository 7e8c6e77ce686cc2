#pragma once

#include <deque>

#include "texelnet/context.hpp"

namespace texelnet::program {

// Plays the app that `bench --textures` runs in: a context that stays current, on the device that headless() picks.
class HostGl {
 public:
  explicit HostGl(Api api);
  HostGl(const HostGl&) = delete;
  HostGl& operator=(const HostGl&) = delete;

  const Context& context() const { return context_; }

  // An RGBA8 texture of noise.
  static unsigned make_texture(int width, int height);

  void mark_frame();
  void wait_for_oldest_frame();

 private:
  Context context_;
  std::deque<void*> fences_;
};

}  // namespace texelnet::program
