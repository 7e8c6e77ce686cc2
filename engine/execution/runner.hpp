#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "execution/frame.hpp"
#include "execution/states.hpp"
#include "player/exit.hpp"

namespace texelnet::execution {

// Runs a network's frames one after the other, from their sources to their targets, and keeps what the latest left.
class Runner : Run::Owner {
 public:
  // Builds at once if the inputs' sizes are known. `workshop` must outlive it.
  Runner(const graph::Graph& network, Workshop& workshop, bool may_spend_weights);

  const graph::Graph& graph() const { return stage_.graph(); }
  Stage& stage() { return stage_; }
  States& states() { return states_; }
  const Course& course() const { return course_; }

  // Checks a frame's sources, and makes them its inputs. Unless it `waits`, it gives false if one is the output of a
  // frame that is at a stop.
  bool take_sources(Frame& frame, std::span<const player::SourceData* const> sources, bool waits) const;

  // Starts a frame or goes on with it, until it is drawn. It gives false if it would have to wait. If it throws, the
  // frame is over. No other frame may be running.
  bool advance(Frame& frame, bool waits, bool is_awaited = false);

  // Gives up the running frame, which must have drawn nothing.
  void abandon() { run_.clear(); }

  // As of the latest frame.
  const std::vector<TensorInfo>& inputs() const { return inputs_; }
  const std::vector<TensorInfo>& outputs() const { return outputs_; }
  const player::Datum& latest_output(std::size_t position) const { return latest_[position]; }

 private:
  void build_at_starting_sizes();
  void describe_outputs(const Build& build);
  std::optional<player::Datum> borrow(const player::SourceData& source, const graph::Port& input, bool waits) const;
  void start(Frame& frame);
  void finish(Frame& frame, bool is_awaited);
  std::optional<plan::Crossing> crossing_to(std::size_t output) const;

  bool may_leave_to_tail(std::size_t output) const override;
  void before_last_draws(const Run& run) override;

  Workshop& workshop_;
  Stage stage_;
  States states_;
  Course course_{workshop_};
  Run run_{course_, this};
  const Frame* frame_ = nullptr;  // The running one.
  bool has_given_up_states_ = false;
  std::deque<player::Exit> exits_;
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::vector<player::Datum> latest_;
};

}  // namespace texelnet::execution
