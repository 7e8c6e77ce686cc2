#pragma once

#include <memory>
#include <span>
#include <vector>

#include "execution/course.hpp"

namespace texelnet::execution {

class LoopRun;

// Takes one graph from its inputs to its outputs, stage by stage. It can rest at a stop, and go on later. It keeps its
// memory from frame to frame.
class Run {
 public:
  // What a network's run has, and a loop body's has not.
  class Owner {
   public:
    // Whether a tail that gives this output may be left until the frame is collected.
    virtual bool may_leave_to_tail(std::size_t output) const = 0;

    // Called once, when nothing but drawing is left. The outputs have their shapes and types by then.
    virtual void before_last_draws(const Run& run) = 0;

   protected:
    ~Owner() = default;
  };

  explicit Run(Course& course, Owner* owner = nullptr);
  ~Run();

  // Set each input after this.
  void start(Stage& stage);
  player::Datum& input(std::size_t position) { return values_[stage_->graph().inputs[position].value]; }

  // Goes as far as it can. It gives true at the end.
  bool advance();

  // These are for the end. An output that is left to the tail is empty.
  const std::shared_ptr<Build>& last_build() const { return build_; }
  const player::Datum& value(int id) const { return values_[id]; }
  const player::Datum& output(std::size_t position) const { return values_[build_->division.outputs[position]]; }
  bool leaves_tail() const;

  // Lets go of every value, so that the plans can use their textures again.
  void clear();

 private:
  enum class Step { choose, draw, host, loop, next };

  void choose_build();
  bool draw_head();
  bool run_host_step();
  bool run_loop();
  void keep_only_inputs_of(const Stage& next);
  void tell_owner();

  Course& course_;
  Owner* owner_;
  Stage* stage_ = nullptr;
  std::shared_ptr<Build> build_;
  Step step_ = Step::choose;
  bool has_told_owner_ = false;
  std::vector<player::Datum> values_;
  std::vector<Given> given_;

  std::unique_ptr<LoopRun> loop_;
};

}  // namespace texelnet::execution
