#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/settings.hpp"
#include "core/size_trace.hpp"
#include "graph/division.hpp"

namespace texelnet::execution {

// One input of a stage, as far as the choice of a plan goes.
struct Given {
  const Shape* shape;
  DataType type;
  graph::Whereabouts whereabouts;
  const Tensor* tensor = nullptr;  // If the host has made it, or a size depends on it.
  int own_output = -1;  // As Datum has it. A plan then treats it as a state, and so can append to it in place.
};

// A stage's inputs in one frame, as numbers.
struct FrameSizes {
  void describe(const graph::Graph& graph, std::span<const Given> inputs);

  std::vector<Index> kinds;      // What no plan leaves open, such as types and ranks.
  std::vector<Index> variables;  // Each input's sizes, and then its elements if they are followed as sizes.
  std::vector<graph::Whereabouts> whereabouts;
};

// What the frames of one kind have shown of each variable.
struct SizeHistory {
  struct Variable {
    Index capacity = 0;
    Index least_above_one = 0;  // Or 0 if there has been none.
    bool was_empty = false;
  };

  void note(std::span<const Index> values);

  std::vector<Variable> variables;
  double largest_tensor = 0;  // The elements of the largest that a frame has needed.
};

// Decides which sizes one plan leaves open, and how much room each gets. docs/sizes.md gives the rules.
class Sizing {
 public:
  // Gives the graph's inputs their operands, and the graph a trace.
  Sizing(graph::Graph& graph, std::span<const Given> inputs, const Settings& settings,
         std::shared_ptr<SizeHistory> history);

  // `counts` are those of the graph's Division. The first gives no room to spare. Unless the second is followed by
  // note_capacities(), later plans do not build on it.
  void fit_exactly(std::span<const Size> counts);
  void make_room(std::span<const Size> counts);
  void note_capacities() const;
  bool has_spare_room() const;

  // Whether a frame with these variables deserves a plan in which some of the open sizes are 1, as one token does.
  bool is_too_general_for(std::span<const Index> values) const;

  // Which of the variables were offered as open.
  std::vector<bool> pattern() const;

  // The largest shape of an input that the plan has room for.
  Shape capacity_of(std::size_t input) const;

  const std::shared_ptr<SizeHistory>& history() const { return history_; }

 private:
  struct Variable {
    Size size = 0;
    bool is_offered = false;
    bool may_become_one = false;  // In a plan of its own.
    bool has_wish = false;        // The user has said how large it will be.
    Index needed = 0;
  };

  // Variables that the network makes equal.
  struct Group {
    std::size_t leader;
    std::vector<std::size_t> members = {};
    Index needed = 0;
    Index capacity = 0;
    bool costs_room = true;
  };

  Size add_axis(const graph::Port& port, const graph::Operand& declared, const Shape& shape, int axis,
                const Settings& settings);
  Size add_variable(Index value, Index least, Index most, Variable variable);
  void set_capacity(Group& group, Index capacity);
  double largest_tensor() const;
  void grow_from_history();
  void add_cheap_room(Group& group, double budget);

  std::shared_ptr<SizeTrace> trace_ = std::make_shared<SizeTrace>();
  std::shared_ptr<SizeHistory> history_;
  std::vector<Variable> variables_;
  std::vector<Sizes> input_sizes_;
  std::vector<Group> groups_;
  std::vector<Size> counts_;
};

}  // namespace texelnet::execution
