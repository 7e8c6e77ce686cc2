// Sizes that stay open give formulas, and the conditions under which those hold.
#include <random>

#include "core/size_trace.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// The same seed does the same arithmetic, whether the sizes are open or fixed.
Sizes computed_from(Sizes values, unsigned seed) {
  std::mt19937 random(seed);
  for (int step = 0; step < 12; ++step) {
    const Size a = values[random() % values.size()];
    const Size b = values[random() % values.size()];
    const auto small = static_cast<Index>(1 + random() % 6);
    const std::array<std::function<Size()>, 10> operations{
        [&] { return a + b; },         [&] { return a - b * small; },  [&] { return min(a, 99) * max(b % 99, -9); },
        [&] { return a / small; },     [&] { return a % small; },      [&] { return ceil_div(a, max(b, 1)); },
        [&] { return max(a, small); }, [&] { return a < b ? a : -b; }, [&] { return a == b ? Size(small) : a; },
        [&] { return a * small; }};
    values.push_back(operations.at(random() % operations.size())());
  }
  return values;
}

TEST(OpenSizes, GiveWhatPlainArithmeticDoesWhereverTheirConditionsHold) {
  int held = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    SizeTrace trace;
    const Sizes variables{trace.variable(7, 1, 20), trace.variable(seed % 2 == 0 ? 7 : 12, 0, 20)};
    const std::vector<Number> numbers = computed_from(variables, seed).numbers();
    const Formulas formulas = trace.formulas();
    ASSERT_TRUE(formulas.evaluate(formulas.usual)) << seed;
    for (const Shape& frame : std::vector<Shape>{{1, 0}, {3, 3}, {20, 20}, {6, 13}, {19, 2}, {8, 11}}) {
      const std::optional<Numbers> results = formulas.evaluate(frame);
      if (!results) continue;
      ASSERT_EQ((*results)[numbers], computed_from(frame, seed).fixed()) << seed;
      ++held;
    }
  }
  EXPECT_GT(held, 400);
}

TEST(OpenSizes, CancelAsAReshapeNeedsAndStayOpen) {
  SizeTrace trace;
  const Size batch = trace.variable(2, 1, 8);
  const Size length = trace.variable(5, 1, 64);
  EXPECT_TRUE(surely_equal(batch * length * 384 / (batch * 12 * 32), length));
  EXPECT_TRUE(surely_equal(length / 2 / 3, length / 6));
  EXPECT_EQ((length * 2 + 1).most(), 129);
  EXPECT_TRUE(trace.formulas().evaluate(Shape{8, 64}));
  EXPECT_FALSE(trace.formulas().evaluate(Shape{8, 65}));

  EXPECT_EQ(length.fixed(), 5);
  EXPECT_FALSE(trace.formulas().evaluate(Shape{8, 64}));
  EXPECT_TRUE(trace.formulas().evaluate(Shape{8, 5}));
}

}  // namespace
}  // namespace texelnet::test
