#pragma once

#include <memory>
#include <vector>

#include "player/datum.hpp"

// Tensors on their way back to the host. Use all of this inside a gl::Device::Scope.
namespace texelnet::player {

// The elements as they are stored, in float32. It waits for the GPU.
Tensor read_floats(const Held& held);

// The tensor itself, in its own type and order. It waits if that is only on the GPU.
Tensor on_host(const Datum& datum);

// The buffers of one engine that no readback is using.
using SpareBuffers = std::vector<std::unique_ptr<gl::PixelBuffer>>;

class Readback {
 public:
  // Starts reading, and does not wait. The surface is then free for the next frame. `spares` must outlive it.
  Readback(const Datum& datum, SpareBuffers& spares);
  Readback(Readback&&) = default;
  Readback& operator=(Readback&&) = delete;
  ~Readback();

  // Whether it reads the GPU at all.
  bool is_under_way() const { return buffer_ != nullptr; }

  // These give what on_host() and read_floats() would. They wait if the GPU has not caught up.
  Tensor finish() const;
  Tensor finish_floats() const;

 private:
  Tensor tensor_;
  std::shared_ptr<const BoundPort> port_;
  std::unique_ptr<gl::PixelBuffer> buffer_;
  SpareBuffers& spares_;
};

}  // namespace texelnet::player
