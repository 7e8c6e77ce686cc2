#pragma once

#include <vector>

#include "core/json_writer.hpp"
#include "runtime/loaded_plan.hpp"

namespace texelnet::runtime {

// The least time of each pass over some frames, in milliseconds. Each pass runs alone, on the inputs last loaded.
std::vector<double> time_passes(player::Player& player, int frames);

// Those times for the plans of one frame.
class Profile {
 public:
  void add(LoadedPlan& loaded);

  // As docs/options.md describes it.
  Json to_json() const;

 private:
  bool has_gpu_clock_ = false;
  std::vector<Json> passes_;
};

}  // namespace texelnet::runtime
