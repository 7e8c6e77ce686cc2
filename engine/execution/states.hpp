#pragma once

#include <span>
#include <vector>

#include "execution/run.hpp"

namespace texelnet::execution {

// The tensors that one frame leaves to the next, wherever they lie.
class States {
 public:
  // The graph is one that with_states() has made. It must outlive this.
  States(const graph::Graph& graph, const Settings& settings);

  std::span<const graph::Port> ports() const { return ports_; }
  const player::Datum& operator[](std::size_t state) const { return current_[state]; }

  // A frame that fails after it has started on the states spoils them, until they are reset. Each reset begins an era.
  std::uint64_t era() const { return era_; }
  void spoil(std::uint64_t era);
  void require_sound(std::uint64_t era) const;

  // The steps of a frame. The second throws if the run's outputs cannot be the next states. Then the old ones are given
  // up, so that the last draws can use their textures.
  void hand_to(Run& run) const;
  void give_up_for(const Run& run);
  void take_from(const Run& run);

  // Engine says what these do.
  void reset();
  Tensor read(const std::string& input) const;
  void write(const std::string& input, const Tensor& tensor);
  void truncate(Index length);

 private:
  Tensor initial_of(const graph::Port& port, const Settings& settings) const;

  void size_by_what_is_appended(const Settings& settings);

  const graph::Graph& graph_;
  std::span<const graph::Port> ports_;
  std::vector<Tensor> initial_;
  std::vector<player::Datum> current_;
  std::uint64_t era_ = 1;
  std::uint64_t spoiled_era_ = 0;
};

}  // namespace texelnet::execution
