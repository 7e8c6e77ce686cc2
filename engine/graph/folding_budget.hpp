#pragma once

#include "core/shape.hpp"
#include "core/text.hpp"

namespace texelnet::graph {

// A few bytes of a model can ask for constants of any size. This keeps those that folding makes in proportion to those
// that the model really holds.
class FoldingBudget {
 public:
  void add_given(Index elements) { most_ += folded_per_given * elements; }

  // Throws once too many have been made.
  void add_folded(Index elements) {
    folded_ += elements;
    require_support(folded_ <= most_, "the constants that are computed from others are past the limit of ", most_,
                    " elements");
  }

 private:
  // Enough to quantise every weight and dequantise it again, step by step.
  static constexpr Index folded_per_given = 16;

  Index most_ = max_folded_elements;
  Index folded_ = 0;
};

}  // namespace texelnet::graph
