#include "frame_queue.hpp"

#include <algorithm>

namespace texelnet::python {
namespace {

const PyEngine& engine_in(const nb::object& object) { return nb::cast<const PyEngine&>(object); }

bool start(Engine& engine, const Frame& frame) {
  std::vector<Source> sources(frame.sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (const Lent* lent = std::get_if<Lent>(&frame.sources[i])) {
      sources[i].output(std::get<PyEngine*>(*lent)->get(), std::get<std::string>(*lent));
    } else {
      sources[i] = std::get<Source>(frame.sources[i]);
    }
  }
  return engine.submit(sources, frame.targets);
}

}  // namespace

void FrameQueue::Submitted::collect(bool waits) {
  if (has_ended()) return;
  engine_in(engine).with([&](Engine& running) {
    try {
      outputs = waits ? running.wait() : running.poll();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::wrong_thread) throw;  // The engine still has the frame.
      failure = std::current_exception();
    } catch (...) {
      failure = std::current_exception();
    }
  });
}

FrameQueue::Outputs FrameQueue::take_oldest() {
  Submitted oldest = std::move(frames_.front());
  frames_.pop_front();
  if (!oldest.outputs) std::rethrow_exception(oldest.failure);
  return std::move(*oldest.outputs);
}

bool FrameQueue::submit(const nb::object& engine, const Frame& frame) {
  // The engine no longer counts those that run() has collected.
  const auto unpolled =
      std::count_if(frames_.begin(), frames_.end(), [&](const Submitted& one) { return one.engine.is(engine); });
  const bool has_room = !frame.gives_arrays || unpolled < frames_in_flight_;
  const bool started = engine_in(engine).with([&](Engine& running) { return has_room && start(running, frame); });
  if (started && frame.gives_arrays) frames_.push_back({engine});
  return started;
}

std::optional<FrameQueue::Outputs> FrameQueue::poll() {
  if (frames_.empty()) return std::nullopt;
  frames_.front().collect(false);
  if (!frames_.front().has_ended()) return std::nullopt;
  return take_oldest();
}

FrameQueue::Outputs FrameQueue::wait() {
  if (frames_.empty()) throw Error(ErrorCode::invalid_argument, "there is no frame to wait for");
  frames_.front().collect(true);
  return take_oldest();
}

FrameQueue::Outputs FrameQueue::run(const nb::object& engine, const Frame& frame) {
  for (Submitted& earlier : frames_) {
    if (frame.gives_arrays && earlier.engine.is(engine)) earlier.collect(true);
  }
  return engine_in(engine).with([&](Engine& running) {
    if (!start(running, frame)) throw Error(ErrorCode::invalid_argument, "the engine is not ready for a frame");
    return frame.gives_arrays ? running.wait() : Outputs(frame.targets.size());
  });
}

}  // namespace texelnet::python
