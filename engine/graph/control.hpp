#pragma once

#include "graph/graph.hpp"

// Branches and loops. Neither has a shader: the host decides them.
namespace texelnet::graph {

// A loop that has turned this often is taken not to end. On the GPU, all the loops of a frame count together.
inline constexpr Index max_loop_turns = 32768;
void require_turns_within_limit(Index turns);

// Whether a known condition holds. Throws unless it has one element.
bool is_true(const Operand& condition);

// Gives input 1 if input 0 is true, and otherwise input 2. The layers of both sides lie in the graph around it, and
// only those of the side that is taken ever run.
class Branch final : public Operator {
 public:
  Signature signature() const override {
    return {.min_inputs = 3, .max_inputs = 3, .constant_inputs = {0}, .is_branch = true};
  }
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;
};

// Runs its body again and again. Its inputs are the most turns, whether to start, the carried values, and any others
// that the body reads. Its outputs are the carried values after the last turn.
class Loop final : public Operator {
 public:
  static constexpr int first_carried = 2;

  // The body's inputs are the turn's number and then the loop's, from the carried values on. Its outputs are whether to
  // go on, and the next carried values.
  explicit Loop(Graph body);

  const Graph& body() const { return body_; }
  std::size_t carried() const { return body_.outputs.size() - 1; }

  Signature signature() const override;
  void check(const Attributes& attributes) const override;
  const Loop* as_loop() const override { return this; }
  // It throws, since the shapes are known only once it has run. reference() needs none.
  std::vector<Operand> infer(const Call& call) const override;
  std::vector<Tensor> reference(const Call& call, const std::vector<Operand>& outputs) const override;

 private:
  Graph body_;
  std::vector<std::string> problems_;
};

// The number in a Loop's first input.
Index most_turns(const Tensor& count);

}  // namespace texelnet::graph
