#pragma once

#include <list>

#include "core/settings.hpp"
#include "player/boundary.hpp"

namespace texelnet::runtime {

// One engine's programs for bringing tensors and pictures in and out. Call it inside a gl::Device::Scope.
class BoundaryCache {
 public:
  BoundaryCache(gl::Device& device, const Settings& settings);

  // It is compiled when it is first asked for, and stays valid until the next call.
  player::BoundaryProgram& program_for(const plan::Crossing& crossing);

 private:
  gl::Device& device_;
  DeviceProfile profile_;
  CacheFolder cache_;
  std::list<std::pair<plan::Crossing, player::BoundaryProgram>> programs_;  // The latest used comes first.
};

}  // namespace texelnet::runtime
