#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/readback.hpp"

namespace texelnet::runtime {

// Learns whether frames have failed their checks on the GPU. It reads that back beside their outputs, and for a network
// with no such checks it does nothing. Make and call it inside a gl::Device::Scope.
class Verdicts {
 public:
  struct Verdict;
  using Handle = std::shared_ptr<Verdict>;  // Null for a frame that cannot fail.

  // The player must outlive it.
  explicit Verdicts(Player& player);

  // Has this frame's values of an input read back and checked, since the host never saw them.
  void watch_input(std::size_t input) { watched_.push_back(input); }

  // After a frame's draws. If nobody is going to ask for its verdict, throw_if_unheard() reports it.
  Handle start(bool is_awaited);

  // Waits for a frame's verdict, and throws if it failed.
  void throw_if_failed(const Handle& verdict);

  // Whether throw_if_unheard() has anything to do. It changes no GL state.
  bool has_news(bool waits) const;

  // Throws, once, if a frame that gives no tensors has failed. Unless it `waits`, it sees only finished frames.
  void throw_if_unheard(bool waits);

  // A failed frame leaves a wrong state, so later frames fail too until the state starts anew.
  void require_sound_state() const;
  void restart_state() { ++state_starts_; }

 private:
  static constexpr std::size_t of_layers = ~std::size_t{0};

  struct Reading {
    std::size_t input;  // Or of_layers.
    std::unique_ptr<gl::PixelBuffer> buffer;
  };

  Readback& readback_of(std::size_t input);
  void settle_oldest();
  void judge(const Reading& reading);

  Player& player_;
  std::vector<std::size_t> watched_;
  std::map<std::size_t, Readback> readbacks_;
  std::vector<std::unique_ptr<gl::PixelBuffer>> spare_buffers_;
  std::deque<Handle> open_;  // Oldest first.
  std::optional<Error> unheard_;
  std::uint64_t state_starts_ = 0;
  std::optional<std::uint64_t> spoiled_start_;
};

}  // namespace texelnet::runtime
