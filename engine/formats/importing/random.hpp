#pragma once

#include "formats/importing/builder.hpp"

namespace texelnet::importing {

// Random numbers for one node. Each frame gets others, and the same again after the engine's state is reset.
class Chance {
 public:
  // Without a seed, each node of a network gets another.
  Chance(Builder& builder, std::optional<Index> seed);

  Symbol fractions(const Symbol& shape);  // Between 0 and 1.
  Symbol normal(const Symbol& shape);     // With a mean of 0 and a deviation of 1.

  // Draws this many classes for each row of logits.
  Symbol classes(const Symbol& logits, const Symbol& count);

 private:
  Builder& builder_;
  Index seed_;
};

}  // namespace texelnet::importing
