#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "execution/head.hpp"
#include "execution/sizing.hpp"

namespace texelnet::execution {

class Stage;

// A stage's graph, made ready for a range of sizes.
class Build {
 public:
  // Divides the graph, for the frame whose inputs these are. `graph` is a copy of the stage's.
  Build(graph::Graph graph, std::span<const Given> inputs, FrameSizes sizes, const Settings& settings,
        std::shared_ptr<SizeHistory> history);

  // Then compiles its head, at the capacities that `sizing` has by now.
  void compile(Workshop& workshop, const Settings& settings);

  // Whether its plan holds for these sizes. If so, the second also makes them the current ones.
  bool holds_for(const FrameSizes& sizes) const;
  bool bind(const FrameSizes& sizes);

  // In words, for the log.
  std::string why_not_for(const FrameSizes& sizes) const;

  const FrameSizes& first_sizes() const { return first_sizes_; }
  bool is_at_first_sizes() const { return variables_ == first_sizes_.variables; }
  bool ready() const { return !head || head->ready(); }
  bool is_cut() const { return division.rest || division.loop || !division.host.graph.nodes.empty(); }

  // The tensors that the current sizes give, in the order of Division::known.
  const std::vector<Tensor>& known() const { return known_; }

  // Whether anything after the head reads this input.
  bool outlasts_head(std::size_t input) const { return outlasts_head_[input]; }

  Sizing sizing;
  const graph::Division division;
  std::optional<Head> head;
  std::shared_ptr<Stage> rest;
  std::shared_ptr<Stage> body;  // Of its loop.

  // The stops that its frames have shown, beyond the division's.
  bool stops_at_loop = false;
  bool stops_at_tail = false;

 private:
  struct KnownNumbers {
    std::size_t position;
    std::vector<Number> elements;
  };

  bool suits(const FrameSizes& sizes) const;

  const FrameSizes first_sizes_;
  std::vector<bool> outlasts_head_;
  Formulas formulas_;
  std::vector<KnownNumbers> known_numbers_;

  std::vector<Index> variables_;
  std::vector<Tensor> known_;
};

}  // namespace texelnet::execution
