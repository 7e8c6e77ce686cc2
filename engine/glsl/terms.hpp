#pragma once

#include <deque>
#include <string>
#include <vector>

#include "glsl/index_map.hpp"
#include "glsl/kernel.hpp"
#include "glsl/layout.hpp"

namespace texelnet::glsl {

// A tensor as shaders compute it. Layers lower to terms. A term that is not stored is pending: its readers evaluate it
// as they fetch. That one rule gives every fusion.
struct Term {
  enum class Kind { input, constant, pointwise, remap, reshape, concat, kernel };

  Kind kind;
  Shape shape;
  std::vector<Term*> operands = {};
  int id = 0;     // Its position among the terms. Operands come first.
  int node = -1;  // The layer that made it.

  Tensor value = {};            // Of a constant.
  std::string expression = {};  // Of a pointwise term: a vec4, from the vec4s $a, $b and $c.
  int cost = 0;                 // Of that expression, in simple operations.
  IndexMap map = {};            // Of a remap.
  int axis = 0;                 // Of a concatenation.
  Kernel kernel = {};

  bool wide = false;    // It needs 32 bits wherever it is stored.
  bool stored = false;  // It has a texture. Lowering may demand that, and fusion settles the rest.

  // Set by the planner, if it is stored.
  Layout layout = {};
  int texture = -1;

  Grid grid() const { return Grid::of(shape); }
  bool is_scalar() const { return kind == Kind::constant && value.size() == 1; }
  bool is_sum() const { return kind == Kind::pointwise && expression == "$a + $b"; }

  // Whether it only moves whole slices, so that a pending one costs its readers no further fetch.
  bool moves_slices() const;

  // Whether fetching two slices at once saves a fetch.
  bool comes_in_pairs() const;
};

// Makes and owns the terms of one network.
class Terms {
 public:
  // The cost of a transcendental function.
  static constexpr int costly = 10;

  Term* input(Shape shape);
  Term* constant(const Tensor& value);
  Term* scalar(float value) { return constant(Tensor({}, {value})); }
  Term* kernel(Kernel kernel, Shape shape, std::vector<Term*> operands);

  // The operands are broadcast.
  Term* pointwise(std::string expression, std::vector<Term*> operands, int cost = 1);

  Term* remap(Term* source, Shape shape, IndexMap map, Term* lookup = nullptr);
  Term* reshape(Term* source, Shape shape);
  Term* expand(Term* source, const Shape& shape);
  Term* transpose(Term* source, const std::vector<int>& order);
  Term* crop(Term* source, Shape start, Shape shape);
  Term* concat(const std::vector<Term*>& parts, int axis);

  // Keeps 32 bits in `term` and in what it is computed from, back to the nearest kernels.
  static void widen(Term* term);

  std::deque<Term> all;
  int node = -1;  // The layer being lowered.

 private:
  Term* add(Term term);
};

}  // namespace texelnet::glsl
