#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "texelnet/context.hpp"
#include "texelnet/export.hpp"
#include "texelnet/frame.hpp"
#include "texelnet/network.hpp"
#include "texelnet/options.hpp"

namespace texelnet {

/// An engine that is built and run on a thread of its own, so that the host's thread never waits for it. Any thread may
/// call it. It needs a library built with USE_MULTITHREADING. See docs/embedding.md.
class TEXELNET_API Worker {
 public:
  /// A frame that has left the worker. Its textures are the host's again.
  class Result {
   public:
    /// The number that submit() gave it.
    std::uint64_t frame() const noexcept { return frame_; }

    /// Whether a newer frame replaced it, so that it never ran.
    bool dropped() const noexcept { return outputs_.empty(); }

    /// Its outputs. Those that went to a texture are empty.
    const std::vector<Tensor>& outputs() const noexcept { return outputs_; }

   private:
    friend class Worker;
    std::uint64_t frame_ = 0;
    std::vector<Tensor> outputs_;
  };

  /// What submit() does with a frame that has not started.
  enum class Waiting {
    keep,     ///< Queues the new frame behind it.
    replace,  ///< Drops it for the new one, as a live camera wants.
  };

  /// Starts the build, and does not wait. An adopted `context` must be current, and be EGL's or GLFW's: the worker
  /// makes one that shares its textures. With GLFW, make and destroy the worker on the main thread.
  Worker(Network network, const Context& context, const Options& options = Options());

  /// Waits for the build or the frame that is running, and drops the rest.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Whether the engine is built. It throws if the build failed.
  bool ready() const;

  /// Queues a frame and returns its number, from 1; or 0 if too many wait to be polled. Memory is copied. Textures are
  /// the worker's until the frame is polled, and the host's context must be current to hand them over. A framebuffer
  /// cannot be a target, since contexts do not share them.
  std::uint64_t submit(const std::vector<Source>& sources, const std::vector<Target>& targets = {},
                       Waiting waiting = Waiting::keep);

  /// The next frame to have left. Those that ran come in order, and a dropped one at once. It does not wait, and throws
  /// that frame's error, if it had one.
  std::optional<Result> poll();

  /// Like poll(), but waits for a frame. Throws if there is none.
  Result wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
