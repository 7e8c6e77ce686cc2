#pragma once

#include <vector>

#include "host_gl.hpp"
#include "texelnet/engine.hpp"

namespace texelnet::program {

// The frames that `bench` times.
class FrameLoop {
 public:
  // With a `host`, the inputs and outputs that are pictures are its textures.
  FrameLoop(Engine& engine, const std::vector<Tensor>& inputs, HostGl* host);

  // Starts frames that next() then stays ahead by.
  void run_ahead(int frames);

  // Starts a frame, and waits for the oldest.
  void next();

 private:
  void submit();

  Engine& engine_;
  const std::vector<Tensor>& inputs_;
  HostGl* host_;
  std::vector<Source> sources_;
  std::vector<Target> targets_;
  bool gives_tensors_ = false;
  bool is_ahead_ = false;
};

}  // namespace texelnet::program
