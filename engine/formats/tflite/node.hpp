#pragma once

#include <map>
#include <vector>

#include "core/text.hpp"
#include "formats/tflite/arranged.hpp"
#include "formats/tflite/model_file.hpp"

namespace texelnet::tflite {

using importing::list_of;
using importing::scalar;

inline const Symbol left_out;

// Past the end of any axis.
inline constexpr Index far_end = Index{1} << 31;

Layer layer_with(const char* op, const char* attribute, Index value);
Layer layer_with(const char* op, const char* attribute, const char* value);

// One operator of the file while it is imported: what a rule reads, and where it adds layers and leaves its results.
class Node {
 public:
  Node(importing::Builder adding, FileOperator from_file) : builder(std::move(adding)), op(std::move(from_file)) {}

  bool is(const char* name) const { return op.name == name; }
  bool has(std::size_t i) const { return i < inputs.size() && inputs[i].symbol; }

  // These throw if the input is left out. All but as_stored() widen a constant of halves.
  const Arranged& as_stored(std::size_t i) const;
  const Arranged& input(std::size_t i);
  Symbol plain(std::size_t i);    // In the file's order.
  Symbol picture(std::size_t i);  // With its channels first.
  const FileTensor& declared(std::size_t i) const;

  // These also throw unless the input is a constant.
  Integers integers(std::size_t i);
  Index integer(std::size_t i);

  // How many elements an input has that lists sizes or positions. It may be computed from the sizes of others.
  Index length(std::size_t i) const;

  // `x` in this order. One with fewer axes first gets some in front, as for broadcasting.
  Symbol arrange(const Arranged& x, const Order& order);

  // The order in which to combine all the inputs, so that the fewest are moved.
  Order common_order();

  Symbol apply(const char* layer, const Symbol& a, const Symbol& b = left_out, const Symbol& c = left_out);
  Symbol apply(const Layer& layer, const Symbol& a, const Symbol& b = left_out, const Symbol& c = left_out,
               const Symbol& d = left_out, const Symbol& e = left_out);
  Symbol clip(const Symbol& x, float low, float high);
  Symbol transpose(const Symbol& x, const Integers& order);
  Symbol slice(const Symbol& x, const Symbol& starts, const Symbol& ends, const Integers& axes,
               const Integers& steps = {});

  // `x` in the type of the next result.
  Symbol as_result_type(const Symbol& x);

  // Applies the activation that this field of the options names.
  Symbol activate(const Symbol& x, int field);

  // Each gives the next result.
  void give(const Symbol& symbol, const Order& order);
  void give_plain(const Symbol& symbol, Index rank);
  void give_picture(const Symbol& symbol);

  importing::Builder builder;
  FileOperator op;
  std::vector<Arranged> inputs;
  std::vector<FileTensor> declared_inputs;
  std::vector<FileTensor> declared_outputs;  // At least one.
  std::vector<Arranged> results;
  std::map<std::size_t, Symbol>
      updates;                  // What it leaves in those of its inputs that are variables, in the file's order.
  bool sizes_may_vary = false;  // They follow an open size or a length, so the declared ones are only examples.
};

}  // namespace texelnet::tflite
