#pragma once

#include <deque>
#include <exception>

#include "gil.hpp"

namespace texelnet::python {

using PyEngine = OnGpu<Engine>;

// A source, or an engine and the name of its output.
using Lent = std::tuple<PyEngine*, std::string>;
using AnySource = std::variant<Source, Lent>;

struct Frame {
  std::vector<AnySource> sources;
  std::vector<Target> targets;
  bool gives_arrays;
};

// The submitted frames of one Python engine, oldest first, whichever of its sizes each runs in. Ctrl-C can come between
// any two lines of Python, but not inside one of these calls, so the queue always agrees with the engines.
// The caller holds the GIL, and a lock that keeps other threads out.
class FrameQueue {
 public:
  using Outputs = std::vector<Tensor>;

  explicit FrameQueue(int frames_in_flight) : frames_in_flight_(frames_in_flight) {}

  bool submit(const nb::object& engine, const Frame& frame);
  std::optional<Outputs> poll();
  Outputs wait();

  // Runs one frame of an engine that is ready. The frames that were submitted before it are still there to be polled.
  Outputs run(const nb::object& engine, const Frame& frame);

  void clear() { frames_.clear(); }

 private:
  struct Submitted {
    nb::object engine;
    std::optional<Outputs> outputs = {};
    std::exception_ptr failure = {};

    bool has_ended() const { return outputs || failure; }
    void collect(bool waits);
  };

  Outputs take_oldest();

  int frames_in_flight_;
  std::deque<Submitted> frames_;
};

}  // namespace texelnet::python
