#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "compiler/compilation.hpp"
#include "player/entrance.hpp"

namespace texelnet::runtime {

// A compilation on a device: its player, and an entrance for each input. Make and call it inside a gl::Device::Scope.
class LoadedPlan {
 public:
  LoadedPlan(std::shared_ptr<const compiler::Compilation> compiled, gl::Device& device, Settings settings);

  // For comparing plans. It uses no cache, reports no progress, and waits for the shader compiler.
  static std::unique_ptr<LoadedPlan> trial(std::shared_ptr<const compiler::Compilation> compiled, gl::Device& device);

  const compiler::Compilation& compilation() const { return *compilation_; }
  player::Player& player() { return player_; }
  const player::Player& player() const { return player_; }
  player::Entrance& entrance(std::size_t input) { return entrances_[input]; }

  // Brings up to date the inputs that follow from the player's sizes. Call it before a frame is drawn.
  void load_sized_inputs();

  // Does that, and loads the graph's inputs.
  void load(const std::vector<Tensor>& inputs);

  // These wait for the GPU.
  std::vector<Tensor> read_outputs() const;
  Tensor read_result(std::size_t pass) const { return read_floats(player_.result_of(pass)); }

 private:
  const std::shared_ptr<const compiler::Compilation> compilation_;
  const Settings settings_;
  player::Player player_;
  std::deque<player::Entrance> entrances_;
  std::vector<std::optional<Shape>> loaded_arguments_;  // Of each sized input.
};

}  // namespace texelnet::runtime
