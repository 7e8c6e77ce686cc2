#pragma once

#include "layers/lowering.hpp"

namespace texelnet::layers {

// The elements of a call's input 0 that its input 1 points at, for the gathers and the scatters. It sees the data as
// rows of equal length, and each address picks one row.
class Addresses {
 public:
  // As GatherElements has them: each index replaces one coordinate of its own position. A row is one element.
  static Addresses of_elements(const Call& call);

  // As GatherND has them: the last axis of the indices holds the first coordinates of a row.
  static Addresses of_tuples(const Call& call);

  // For each addressed element, its offset in the data. The indices must have values. Throws if one is out of range.
  Integers offsets() const;

  // Throws for a constant index that is out of range, if the sizes are fixed. Otherwise each frame checks.
  void check_constant_indices() const;

  // The row that each address picks, as a vector.
  const Term* row_numbers(const Lowering& lowering) const;

  Sizes shape;  // Of all the addressed elements.
  Size count = 0;
  Size rows = 0;
  Size row_length = 0;
  Size most_to_one_row = 0;

 private:
  explicit Addresses(const Call& call);

  // The part of each row's number that follows from where its address lies among the indices.
  Integers first_rows() const;
  const Term* first_rows(ir::Terms& terms) const;

  const Call& call_;
  Sizes positions_;       // Of the addresses.
  Sizes position_steps_;  // What each of those axes adds to the row's number.
  Sizes index_sizes_;     // Of the axes that the indices of one address run along.
  Sizes index_steps_;
};

}  // namespace texelnet::layers
