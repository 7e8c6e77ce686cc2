#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "core/polynomial.hpp"
#include "core/range.hpp"
#include "core/size.hpp"

namespace texelnet {

// An open Size: a polynomial whose unknowns are its trace's atoms.
struct SizeExpression {
  SizeTrace* trace;
  const Polynomial* terms;
  Size current;  // The same with what the trace knew after so many substitutions.
  int substitutions;
  int formula = -1;
};

// Records how sizes are computed while one plan is compiled, and what has been assumed of them. It must outlive its
// open sizes, and one thread may use them at a time.
class SizeTrace {
 public:
  SizeTrace() = default;
  SizeTrace(const SizeTrace&) = delete;
  SizeTrace& operator=(const SizeTrace&) = delete;

  // The next variable. They must all come before any other use. One whose bounds are equal is a fixed Size.
  Size variable(Index usual, Index least, Index most);
  // Lowers or raises a variable's upper bound. Nothing may have relied on a lower one.
  void set_capacity(std::size_t variable, Index most);

  // The conditions from here on are for the sake of this layer.
  void start_layer(std::string label) { layer_ = std::move(label); }

  // All the numbers that have been asked for, and all the conditions.
  Formulas formulas() const;

  // Bounds that hold in every frame. They may be wide, and add no condition.
  static Range range(Size size);
  // Of two equal sizes, the one that later arithmetic is more likely to see through.
  static Size simpler(Size a, Size b);

  // These are behind Size's own functions.
  static bool is_open(Size size) { return current(size).expression_ != nullptr; }
  static Size apply(Formulas::Operation operation, Size a, Size b);
  static bool equal(Size a, Size b);
  static bool at_most(Size a, Size b);
  static bool surely_equal(Size a, Size b);
  static Index capacity(Size size);
  static Number number(Size size);

 private:
  // A variable, or the result of an operation that polynomials lack.
  struct Atom {
    Index usual;
    std::optional<Formulas::Operation> operation = {};
    Size a = 0;
    Size b = 0;
    std::set<int> variables = {};  // That it depends on.
    int depth = 0;
    Range range = {};
    Index at_capacity = 0;
    int capacity_changes = -1;            // When those two were worked out.
    std::optional<Size> stands_for = {};  // Set for a variable that has turned out to equal something else.
    int formula = -1;
  };

  static Size current(Size size);
  static Polynomial terms_of(Size size);
  Size size_of(Polynomial terms);
  Size size_of_atom(int atom) { return size_of({{{atom}, 1}}); }
  Size with_substitutions(int atom);
  Size atom_for(Formulas::Operation operation, Size a, Size b);
  Size product(Size a, Size b);
  Size quotient(Size a, Size b);
  Size quotient_by_constant(Size a, Index b);
  Size rest(Size a, Size b);

  const Atom& measured(int atom);
  static Index at_capacity(Size size);
  Size normalized(Size zero);
  void assume(Size size, Index least, Index most, bool is_outside = false);
  void solve(Size zero);
  Number add_step(Formulas::Operation operation, Number a, Number b);
  Number number_of_atom(int atom);

  std::deque<Atom> atoms_;  // The variables come first.
  std::map<std::tuple<Formulas::Operation, Polynomial, Polynomial>, int> atom_numbers_;
  std::map<Polynomial, SizeExpression> expressions_;
  std::vector<Size> zeros_;  // Conditions that gave no substitution.
  std::set<std::tuple<int, Index, Index, bool>> assumed_;
  int substitutions_ = 0;
  int capacity_changes_ = 0;
  std::string layer_;
  Formulas formulas_;
};

}  // namespace texelnet
