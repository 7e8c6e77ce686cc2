#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(Reduce, EachKindMatchesReference) {
  const std::vector<Tensor> inputs{random_tensor({2, 5, 3, 7}, -1.5F, 1.5F)};
  const Integers axes{1, 2};
  const std::vector<Layer> kinds{ReduceMean(axes), ReduceSum(axes), ReduceMax(axes), ReduceMin(axes),
                                 ReduceProd(axes), ReduceL1(axes),  ReduceL2(axes),  ReduceSumSquare(axes)};
  expect_matches_reference(network_of_each(kinds, inputs), inputs);
}

TEST(Reduce, ServesAnyAxes) {
  for (const Integers& axes : {Integers{}, Integers{0}, Integers{1}, Integers{-1}, Integers{0, 2}}) {
    expect_matches_reference(ReduceSum(axes, false), {3, 6, 7, 5});
  }
  expect_matches_reference(ReduceMean({1, 4}), {2, 3, 2, 5, 3, 2});
  expect_matches_reference(ReduceMin({0}), {9}, Options(), exact);
}

TEST(Reduce, BigOnesMatchReference) {
  expect_matches_reference(ReduceL2({1}), {2, 70001});
  expect_matches_reference(ReduceL1(), {1, 5, 131, 127});
}

TEST(ArgMax, MatchesReference) {
  expect_matches_reference(ArgMax(1), {2, 13, 3, 5});
  expect_matches_reference(ArgMin(-1).set("keepdims", 0), {2, 5, 7});
  expect_matches_reference(ArgMax(0), {3, 5});
}

TEST(ArgMax, BreaksTiesAsAsked) {
  const std::vector<Tensor> flat{filled({2, 301}, -3)};
  expect_matches_reference(network_of_each({ArgMax(1), ArgMin(1).set("select_last_index", 1)}, flat), flat);
}

// Halves round these multiples of a step. The largest must be rounded like the rest, or no element would equal it.
TEST(ArgMax, FindsTheBestOfQuantisedNumbers) {
  const Tensor input = random_tensor({1, 9, 301}, -4, 4);
  Network network;
  const Value quantised = network.input("x", input.shape())
                              .then(Mul().operand(1, filled({}, 24)))
                              .then(Clip(-128, 127))
                              .then(Layer("Round"))
                              .then(Mul().operand(1, filled({}, 0.0123F)));
  network.output("best", quantised.then(ArgMax(2)));
  network.output("worst", quantised.then(ArgMin(1)));
  expect_matches_reference(network, {input});
}

TEST(ArgMax, GivesIndicesThatHalfPrecisionCannotHold) {
  std::vector<float> values(5000);
  values[4099] = 1;
  expect_matches_reference_on(ArgMax(1), {Tensor({1, 5000}, values)});
}

TEST(Softmax, MatchesReference) {
  const std::vector<Tensor> inputs{random_tensor({2, 13, 3, 5}, -8, 8)};
  expect_matches_reference(network_of_each({Softmax(0), Softmax(1), Softmax(2), LogSoftmax(1), LogSoftmax(-1)}, inputs),
                           inputs);
  expect_matches_reference_on(Softmax(), {random_tensor({1, 1001}, 990, 1000)});
  expect_matches_reference(Softmax(), {1, 4420, 2});
}

}  // namespace
}  // namespace texelnet::test
