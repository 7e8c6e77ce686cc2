#pragma once

#include "formats/importing/builder.hpp"

namespace texelnet::tflite {

using importing::Symbol;
using importing::Symbols;

// For each axis of a tensor as we hold it, which of the file's axes that is.
using Order = Integers;

Order file_order(Index rank);
inline Order channels_first() { return {0, 3, 1, 2}; }

// One of the file's tensors. The file has channels last, and our layers want them first. So a tensor stays in the order
// that its maker left it in, and each rule follows that order where it can.
struct Arranged {
  Symbol symbol;  // For a quantised tensor, the real numbers that it stands for.
  Order order;
  Symbol imaginary = {};  // Set for a complex tensor, whose real parts are in `symbol`.

  int rank() const { return static_cast<int>(order.size()); }
  bool is_in_file_order() const;

  // Where one of the file's axes is. A negative one counts from the end. It throws if there is no such axis.
  Index position_of(Index axis) const;
  Integers positions_of(const Integers& axes) const;

  // The order that is left when the axes at these positions are gone.
  Order order_without(const Integers& positions) const;
};

}  // namespace texelnet::tflite
