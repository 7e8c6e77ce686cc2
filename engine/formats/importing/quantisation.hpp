#pragma once

#include "formats/importing/builder.hpp"

// Quantised operators run in floating point: dequantise, apply the plain layer, quantise. Between two of them that
// leaves only the saturation and the rounding, and no integer type.
namespace texelnet::importing {

struct Quantisation {
  Symbol scale;
  Symbol zero_point;  // May be left out.
  Index axis = 1;     // If there are several scales.
  bool has_four_bits = false;

  bool is_one_constant() const {
    return scale.constant.size() == 1 && (!zero_point || zero_point.constant.size() == 1);
  }
};

Symbol dequantise(Builder& builder, const Symbol& x, const Quantisation& q);

// The result has the type of the zero point, or `default_type` if there is none.
Symbol quantise(Builder& builder, const Symbol& x, const Quantisation& q, DataType default_type);

}  // namespace texelnet::importing
