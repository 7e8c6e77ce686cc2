#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ir/bounds.hpp"
#include "ir/index_map.hpp"
#include "ir/kernel.hpp"
#include "ir/layout.hpp"
#include "texelnet/error.hpp"

namespace texelnet::ir {

// What the compiler needs to know of an expression, beyond its text.
enum class Role {
  other,
  sum,  // It adds its two operands, so blending can do it.
  difference,
  product,      // It multiplies or divides them, or only changes a sign.
  quotient,     // It divides integers, and gives the quotient or the rest.
  exponential,  // Its result soon leaves fp16's range.
  periodic,     // It needs every digit of a large operand, as a sine does.
  test,         // It gives 0 or 1.
  choice,       // It gives one of its operands.
  limit,        // It gives the nearest value within bounds, as Relu, Clip and Max do.
};

// What a pointwise term computes.
struct Expression {
  std::string glsl;  // A vec4, from the vec4s $a, $b and $c.
  int cost = 0;      // In simple operations.
  Role role = Role::other;
  BoundsRule bounds = nullptr;
};

// How the precision of a term's storage is chosen, when the network's is fp16.
enum class PrecisionRule {
  inherited,         // fp32 if it is computed without a kernel from an fp32 term that is at least as large.
  as_first_operand,  // For a term that only picks or averages values.
  fp32,              // For a statistic, an index or a coordinate.
  wide_sums,         // The same, but its weights need no more bits for that.
  small_integer,     // For whole numbers that fp16 holds exactly.
};

// A tensor that the host works out anew whenever these sizes change, such as the taps of a Resize.
struct SizedConstant {
  Sizes arguments;
  std::function<Tensor(const Shape& arguments)> compute;
};

// A tensor as shaders compute it. Layers lower to terms, and no later stage changes them.
struct Term {
  enum class Kind { input, constant, count, pointwise, remap, reshape, concat, kernel };

  Kind kind;
  Sizes shape;
  std::vector<const Term*> operands = {};
  int id = 0;     // Its position among the terms. Operands come first.
  int node = -1;  // The layer that made it.

  Tensor value = {};           // Of a constant.
  Expression expression = {};  // Of a pointwise term.
  IndexMap map = {};           // Of a remap.
  int axis = 0;                // Of a concatenation or a count.
  Size first = 0;  // A count is this plus the position along its axis. With an axis of -1 it is this everywhere.
  bool is_in_place =
      false;  // This concatenation adds its second operand to the texture of its first, which is a state.
  std::shared_ptr<const Kernel> kernel = {};
  KernelTraits traits = {};
  std::optional<SizedConstant> from_sizes = {};  // Set for an input that no frame gives.
  Size is_needed = 1;                            // Its pass is left out of a frame in which this is 0.

  const Term* columns = nullptr;  // Set once it has been put into columns, or if it came from them.

  Bounds bounds = {};
  std::optional<Bounds> addends = {};  // Set for a kernel that adds many numbers up: the bounds of each.

  // What its layer asks of the compiler.
  PrecisionRule precision_rule = PrecisionRule::inherited;
  const Term* exact_operand = nullptr;  // It needs fp32, as does all that it comes from, back to the nearest kernels.
  bool must_be_stored = false;

  OpenGrid grid() const { return OpenGrid::of(shape); }
  Grid room() const { return Grid::of(shape.most()); }
  // For estimates: see Size::usual().
  Grid usual_grid() const { return Grid::of(shape.usual()); }
  Index usual_count() const { return element_count(shape.usual()); }
  bool is_scalar() const { return kind == Kind::constant && value.size() == 1; }

  // Whether it only moves whole slices, so that leaving it pending costs its readers no further fetch.
  bool moves_slices() const;

  // Whether it is a remap that keeps its operand's axes, and moves along each by an offset.
  bool only_shifts() const;

  // Set if it is its operand's channels from this one on, with all their pixels.
  std::optional<Index> first_channel_of_part() const;

  // Whether each of its elements is one of its operands' elements, with no kernel.
  bool only_picks() const;

  // The same, with a kernel or without.
  bool computes_no_value() const { return only_picks() || traits.only_picks; }

  // Whether it is its operand, in the same shape or another.
  bool keeps_elements() const {
    return kind == Kind::reshape || (expression.role == Role::choice && operands.size() == 1);
  }
};

// What must hold in each frame, or else the frame fails.
struct Check {
  const Term* term;
  Range allowed;
  ErrorCode code;
  std::string offence;  // What the layer is given if it does not hold, as in "a divisor of zero".
  int node;
};

// What one stage of the compiler has decided for each term.
template <class Value>
class PerTerm {
 public:
  explicit PerTerm(std::size_t terms, const Value& initial = {}) : values_(terms, initial) {}

  Value& operator[](const Term& term) { return values_[term.id]; }
  const Value& operator[](const Term& term) const { return values_[term.id]; }
  std::size_t size() const { return values_.size(); }

 private:
  std::deque<Value> values_;  // A vector would pack bools.
};

// Makes and owns the terms of one network.
class Terms {
 public:
  // The cost of a transcendental function.
  static constexpr int costly = 10;

  // Each part of a concatenation may need a texture unit, so more than these are joined in groups.
  static constexpr std::ptrdiff_t most_parts = 8;

  const Term* input(Sizes shape);
  const Term* constant(const Tensor& value);
  const Term* scalar(float value) { return constant(Tensor({}, {value})); }
  const Term* kernel(std::shared_ptr<const Kernel> kernel, Sizes shape, std::vector<const Term*> operands);
  template <class Type, std::enable_if_t<std::is_base_of_v<Kernel, Type>, int> = 0>
  const Term* kernel(Type own, Sizes shape, std::vector<const Term*> operands) {
    return kernel(std::shared_ptr<const Kernel>(std::make_shared<Type>(std::move(own))), std::move(shape),
                  std::move(operands));
  }

  // These follow the sizes. Each is a constant if those are fixed.
  const Term* number(const Size& value);
  const Term* list(const Sizes& values, const Sizes& shape);
  const Term* positions(const Sizes& shape, int axis);  // Along that axis. The others have a size of one.
  const Term* sized_constant(SizedConstant constant, Sizes shape);

  // These broadcast their operands.
  const Term* pointwise(std::string glsl, std::vector<const Term*> operands, int cost = 1, Role role = Role::other);
  const Term* pointwise(Expression expression, std::vector<const Term*> operands);
  const Term* sum(const Term* a, const Term* b) { return pointwise("$a + $b", {a, b}, 1, Role::sum); }

  const Term* remap(const Term* source, Sizes shape, IndexMap map, const Term* lookup = nullptr);
  const Term* reshape(const Term* source, Sizes shape);
  const Term* expand(const Term* source, const Sizes& shape);
  const Term* transpose(const Term* source, const std::vector<int>& order);
  const Term* crop(const Term* source, Sizes start, Sizes shape);
  const Term* gather(const Term* source, int axis, const std::vector<Index>& picked);
  const Term* concat(const std::vector<const Term*>& parts, int axis);
  const Term* append_in_place(const Term* state, const Term* added, int axis);

  // A product with weights wants each row of its input as a pixel: {1, the last axis, all the others}. These turn a
  // tensor into such *columns* and back. They remember that, so nothing moves between two layers that both use them.
  const Term* to_columns(const Term* rows);
  const Term* from_columns(const Term* columns, const Sizes& shape);

  // Each of these sets one of Term's requests, and gives back the term.
  const Term* with_rule(PrecisionRule rule, const Term* term);
  const Term* with_exact_operand(int operand, const Term* term);
  const Term* stored(const Term* term);

  // These say what is known of a term that the layer has just made, and give it back.
  const Term* with_bounds(const Bounds& bounds, const Term* term);
  const Term* adding_up(const Size& count, const Bounds& addends, const Term* kernel);

  // Makes a frame fail unless all the term's values are `allowed`. That costs nothing if its bounds show that they are.
  void check(const Term* term, Range allowed, std::string offence, ErrorCode code = ErrorCode::invalid_argument);

  // The same for indices into an axis of this size, which may count from its end.
  void check_indices(const Term* indices, const Size& size);

  const std::vector<Check>& checks() const { return checks_; }
  const std::deque<Term>& all() const { return all_; }

  // The terms made from here on belong to this layer, or to none if it is -1.
  void start_node(int node) { node_ = node; }

  // The terms made from here on are needed only in frames where this is 1, and not 0.
  void need_only_if(const Size& truth) { is_needed_ = truth; }

 private:
  const Term* add(Term term);

  std::deque<Term> all_;
  std::vector<Check> checks_;
  int node_ = -1;
  Size is_needed_ = 1;
};

}  // namespace texelnet::ir
