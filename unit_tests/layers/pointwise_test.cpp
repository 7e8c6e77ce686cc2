#include "support/support.hpp"

namespace texelnet::test {
namespace {

void expect_each_matches(const std::vector<Layer>& layers, const std::vector<Tensor>& inputs,
                         Tolerance tolerance = {}) {
  expect_matches_reference(network_of_each(layers, inputs), inputs, Options(), tolerance);
}

TEST(Pointwise, ActivationsMatchReference) {
  expect_each_matches({Relu(), LeakyRelu(0.2F), Elu(0.5F), Selu(), Celu(2), Clip(-1, 2.5F), Sigmoid(), HardSigmoid(),
                       HardSwish(), SiLU(), Gelu(), Gelu().set("approximate", "tanh"), Mish(), Tanh(), Softplus(),
                       Softsign(), ThresholdedRelu(0.5F), PRelu(random_tensor({13, 1, 1}))},
                      {random_tensor({1, 13, 7, 5}, -6, 6)});
}

TEST(Pointwise, FunctionsMatchReference) {
  expect_each_matches({Neg(), Abs(), Exp(), Erf(), Sin(), Cos()}, {random_tensor({2, 5, 3}, -4, 4)});
  expect_each_matches({Log(), Sqrt(), Reciprocal()}, {random_tensor({2, 5, 3}, 0.01F, 30)});
}

TEST(Pointwise, RoundingIsExact) {
  expect_each_matches({Floor(), Ceil(), Round(), Sign(), Cast(DataType::int32), Cast(DataType::boolean)},
                      {Tensor({11}, {-2.5F, -1.5F, -1, -0.5F, -0.25F, 0, 0.5F, 0.75F, 1.5F, 2.5F, 1023.5F})}, exact);
}

TEST(Pointwise, ArithmeticMatchesReference) {
  expect_each_matches({Add(), Sub(), Mul(), Div(), Pow(), Min(), Max()},
                      {random_tensor({1, 13, 7, 5}, 0.25F, 2), random_tensor({1, 13, 7, 5}, 0.5F, 2, 2)});
}

TEST(Pointwise, ComparisonsMatchReference) {
  expect_each_matches({Equal(), Less(), LessOrEqual(), Greater(), GreaterOrEqual()},
                      {Tensor({5, 1}, {-1, 0, 1, 2, 3}), Tensor({3}, {0, 1.5F, 3})}, exact);
}

TEST(Pointwise, BroadcastsValuesAndConstants) {
  for (const Shape& other : {Shape{}, Shape{5}, Shape{6, 1, 1}, Shape{2, 1, 7, 1}, Shape{3, 1, 6, 1, 5}}) {
    Network network;
    const Value x = network.input("x", {2, 6, 7, 5});
    network.output("y", (network.input("other", other) - x) * network.constant(random_tensor(other)));
    expect_matches_reference(network);
  }
}

TEST(Pointwise, ServesEveryRank) {
  for (const Shape& shape : {Shape{}, Shape{9}, Shape{3, 9}, Shape{2, 3, 1, 5, 2, 3}}) {
    expect_matches_reference(Tanh(), shape);
  }
}

TEST(Pointwise, TakesManyInputs) {
  expect_each_matches({Sum(), Mean(), Max()},
                      {random_tensor({2, 5}), random_tensor({5}, -1, 1, 2), random_tensor({2, 1})});

  // More than the 16 textures that a shader may be limited to.
  std::vector<Tensor> many;
  for (unsigned seed = 0; seed < 20; ++seed) many.push_back(random_tensor({1, 5, 2, 3}, -1, 1, seed));
  expect_matches_reference_on(Sum(), many);
}

TEST(Pointwise, WhereSelectsAndNeverMixes) {
  Network network;
  const Value x = network.input("x", {1, 5, 3, 3});
  const Value positive = x.then(Greater(), {network.constant(filled({}, 0))});
  network.output("y", positive.then(Where(), {x.then(Sqrt()), x}));
  expect_matches_reference(network);
}

TEST(Pointwise, PowTakesNegativeBasesAndZero) {
  expect_matches_reference_on(Pow(), {Tensor({5, 1}, {-3, -0.5F, 0, 1, 2}), Tensor({4}, {0, 1, 2, 3})});
  expect_matches_reference(Pow().operand(1, filled({}, 3)), {2, 5});
}

TEST(Pointwise, IntegersStayExactInHalfPrecision) {
  const Tensor a = Tensor::from_integers({4}, {4099, -7, 1000003, 9});
  expect_each_matches({Add(), Mul(), Div()}, {a, Tensor::from_integers({4}, {2, 2, 3, -3})}, exact);
}

TEST(Pointwise, LongChainsMatchReference) {
  Network network;
  const Value input = network.input("x", {1, 6, 4, 3});
  Value x = input;
  for (int i = 0; i < 30; ++i) x = (x * x - input).then(Tanh()) * network.constant(filled({}, 0.5F));
  network.output("y", x);
  expect_matches_reference(network);
}

}  // namespace
}  // namespace texelnet::test
