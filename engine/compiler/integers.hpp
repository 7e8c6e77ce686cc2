#pragma once

#include <vector>

#include "graph/graph.hpp"
#include "ir/terms.hpp"

namespace texelnet::compiler {

// Shaders hold integers as floats, which are exact only up to max_exact_integer. A larger one is still right to seven
// digits, which is enough to move it, clip it, multiply it, compare it with a small one or cast it to a float.
// Whatever needs more gets a check, unless the terms' bounds show that it needs none.
class IntegerRules {
 public:
  explicit IntegerRules(const graph::Graph& graph);

  // Whether the value reaches an integer result or an index, as opposed to only becoming a float.
  bool must_be_exact(int value) const { return must_be_exact_[value]; }

  // Gives the term of an input its bounds.
  void start(ir::Terms& terms, int value, const ir::Term* input);

  // Makes `result` behave as the integer type of `value`, which `node` computes with the terms from `first_term` on.
  const ir::Term* finish(ir::Terms& terms, const graph::Node& node, std::size_t first_term, int value,
                         const ir::Term* result);

  // Checks that none of a term's values has been rounded.
  void require_exact(ir::Terms& terms, const ir::Term* term) const;

  // The term's values are exact if they are no larger. It is infinite if they always are.
  double exact_up_to(const ir::Term& term) const;

 private:
  void find_uses(const graph::Node& node);
  const ir::Term* within_type(ir::Terms& terms, int value, const ir::Term* result, bool is_calculated);
  void follow_new_terms(ir::Terms& terms, bool hold_integers, bool counts_every_digit);
  double limit_of(const ir::Term& term) const;
  bool is_rounded(const ir::Term* term) const { return term->bounds.largest_size() > exact_up_to(*term); }
  void require_small(ir::Terms& terms, const ir::Term* term) const;
  void check_operands(ir::Terms& terms, const ir::Term& term) const;
  void check_cancelling(ir::Terms& terms, const ir::Term& sum) const;

  const graph::Graph& graph_;
  std::vector<bool> must_be_exact_;
  std::vector<bool> is_read_;
  std::vector<double> limits_;  // What exact_up_to() gives, for the terms so far.
};

}  // namespace texelnet::compiler
