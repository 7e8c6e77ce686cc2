#pragma once

#include <string>
#include <vector>

#include "core/size.hpp"
#include "ir/glsl_text.hpp"
#include "ir/texels.hpp"

namespace texelnet::ir {

// How much of a tensor an accessor gives. Its argument c counts in that amount.
enum class Form {
  element,  // float
  slice,    // vec4
  pair,     // mat2x4: two slices
};

constexpr const char* type_of(Form form) {
  return form == Form::element ? "float" : form == Form::slice ? "vec4" : "mat2x4";
}

// An accessor in parts, so that a kernel can keep any part of the address out of a loop.
// fetch(n, c, y, x + offset) is the same as fetch_at(of_channels(n, c) + of_row(y) + of_column(x, offset)).
struct Addressing {
  std::string type;         // Of an address.
  std::string of_channels;  // Address (int n, int c)
  std::string of_row;       // Address (int y)
  std::string of_column;    // Address (int x, int offset), where the offset should be a constant.
  std::string fetch_at;     // Value (Address)
};

// Names the parts for a template, as $NAME_Address, $NAME_channels, $NAME_row, $NAME_column and $NAME_at.
// Each is a list, with an item for each accessor.
Bindings bindings_of(const std::string& name, const std::vector<Addressing>& accessors);

// What a kernel can ask the compiler to declare in its shader. Each function gives the GLSL name to use.
// Accessors hide how an operand is stored, and evaluate any terms that are pending in it.
class Accessors {
 public:
  // A function (int n, int c, int y, int x). Outside the operand, and in spare channels, it may give anything.
  virtual std::string fetch(int operand, Form form) = 0;

  // The same in parts. The kernel promises that of_column()'s x is a multiple of `x_multiple`, which can save work.
  virtual Addressing addressing(int operand, Form form, Index x_multiple) = 0;

  // A table in a texture. Its n is 0, c is the sheet, y the row and x the texel, which is a mat2x4 for fp16 pairs
  // and a uvec4 for packed numbers.
  virtual Addressing table(Table table) = 0;

  // Like table(), from a uniform block that holds only the sheets of one draw. There is a sheet for each partial sum of
  // each tile, and c counts from the first in the block. With either kind of fp16, x counts pairs of vec4s.
  virtual Addressing uniform_table(Table table) = 0;

  // A number that the shader needs. It is a uniform if it is open, and otherwise a literal.
  virtual std::string number(const Size& value) = 0;
  std::vector<std::string> numbers(const Sizes& values);

  // The same, but always a uniform once share_across_sizes() has been called.
  virtual std::string size(const Size& value) = 0;
  virtual std::string real(float value) = 0;

  // Lets layers that differ only in their sizes share a program.
  virtual void share_across_sizes() = 0;

  // GLSL that divides `value`, which is not negative, in the fastest way for this divisor.
  std::string quotient(const std::string& value, const Size& divisor);
  std::string remainder(const std::string& value, const Size& divisor);

  // GLSL for the position along each axis of `shape`, from the variables n, c, y and x.
  std::vector<std::string> axis_positions(const Sizes& shape);

  // The arguments "n, c, y, x" of an accessor, from the variables at0, at1 and so on: one for each axis of `shape`.
  std::string grid_arguments(const Sizes& shape);

 protected:
  Accessors() = default;
  ~Accessors() = default;
};

}  // namespace texelnet::ir
