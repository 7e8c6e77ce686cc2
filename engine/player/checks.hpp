#pragma once

#include <list>

#include "player/readback.hpp"

namespace texelnet::player {

// Throws if the GPU could not compute right results from these values of an input.
void check_values(const plan::Port& input, const Tensor& values);

// Whether integers within these bounds are sure to pass that.
bool are_safe(const plan::Port& input, const Range& bounds);

// The checks of one frame that only the GPU has the values for. They are read back beside the outputs, and a network
// with no such checks costs nothing. Use it inside a gl::Device::Scope.
class Checks {
 public:
  explicit Checks(SpareBuffers& spares) : spares_(spares) {}

  // An input whose values the host never saw.
  void add_input(const Held& input) { readings_.push_back({Readback({.held = input}, spares_), input.port}); }

  // A plan's verdicts. `failures` belongs to that plan.
  void add_verdicts(const Held& verdicts, const std::vector<plan::Failure>& failures) {
    readings_.push_back({Readback({.held = verdicts}, spares_), verdicts.port, &failures});
  }

  std::size_t size() const { return readings_.size(); }
  void clear() { readings_.clear(); }

  // Waits for them, and throws for the first that fails. None is left afterwards.
  void judge();

 private:
  struct Reading {
    Readback readback;
    std::shared_ptr<const BoundPort> port;  // It keeps its plan alive.
    const std::vector<plan::Failure>* failures = nullptr;
  };

  SpareBuffers& spares_;
  std::list<Reading> readings_;
};

}  // namespace texelnet::player
