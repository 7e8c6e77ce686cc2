#include <limits>

#include "support/support.hpp"

namespace texelnet::test {
namespace {

constexpr std::int64_t last_exact = 1 << 24;

Tensor list_of(const Integers& numbers, DataType type = DataType::int32) {
  return Tensor::from_integers({std::ssize(numbers)}, numbers).cast(type);
}

Tensor random_integers(const Shape& shape, float low, float high, DataType type, unsigned seed = 1) {
  // random_tensor() has only fp16's digits.
  const Tensor coarse = random_tensor(shape, -1, 1, seed);
  const Tensor fine = random_tensor(shape, -1, 1, seed + 100);
  std::vector<float> values;
  for (std::size_t i = 0; i < coarse.size(); ++i) {
    values.push_back(low + (high - low) * (0.5F + 0.499F * coarse.floats()[i] + 0.0005F * fine.floats()[i]));
  }
  return Tensor(shape, values).cast(type);
}

Integers run_on(const Network& network, const Tensor& input) {
  const Tensor output = Engine(network, context()).run({input})[0].cast(DataType::int64);
  return {output.integers().begin(), output.integers().end()};
}

TEST(Integers, MultiplyAsMatricesExactly) {
  const Tensor left = random_integers({9, 5}, -900, 900, DataType::int32);
  const Tensor right = random_integers({5, 4}, -3000, 3000, DataType::int32, 2);
  expect_matches_reference_on(MatMul(), {left, right});
  expect_matches_reference_on(MatMul().operand(1, right), {left}, Options().arithmetic(Precision::fp16));

  // A division must not fold into the weights, where it would not truncate.
  Network network;
  const Value product = network.input("x", left.shape(), left.type()).then(MatMul().operand(1, right));
  network.output("y", product / network.constant(list_of({7})) * network.constant(list_of({3})));
  expect_matches_reference(network, {left});
}

TEST(Integers, HaveExactPowers) {
  const Tensor bases = list_of({100, 2, -3, 7, 0, -1, -1, 1, 5, -4095, 2}, DataType::int64);
  const Tensor exponents = list_of({3, 24, 13, 8, 0, 101, -3, 1000, -1, 2, 1}, DataType::int64);
  const Tensor expected =
      list_of({1'000'000, last_exact, -1'594'323, 5'764'801, 1, -1, -1, 1, 0, 16'769'025, 2}, DataType::int64);
  EXPECT_TRUE(is_close(reference(Pow(), {bases, exponents}), expected, 0));
  expect_matches_reference_on(Pow(), {bases, exponents});
  expect_matches_reference_on(Pow().operand(1, Tensor({}, {0.5F})), {list_of({49, 50, 1'000'000})});
}

TEST(Integers, DivideAndSumExactlyUpToTheLimit) {
  const Tensor large = random_integers({3, 41}, -last_exact, last_exact, DataType::int32);
  const Tensor divisors = list_of({1, -3, 7}).reshaped({3, 1});
  for (const Layer& layer : {Layer("Div"), Layer("Mod"), Layer("Mod").set("fmod", 1)}) {
    expect_matches_reference_on(layer, {large, divisors});
  }
  const Tensor parts = random_integers({5, 3}, 4e6F, 5e6F, DataType::int32);
  expect_matches_reference_on(ReduceSum({1}), {parts});
  expect_matches_reference_on(ReduceMean({1}), {parts});
}

TEST(Integers, OfNarrowTypesWrapInsideAGraph) {
  for (const DataType type : {DataType::uint8, DataType::int8, DataType::uint16, DataType::int16}) {
    SCOPED_TRACE(to_string(type));
    Network network;
    const Value a = network.input("a", {40}, type);
    const Value b = network.input("b", {40}, type);
    const Value cube = a.then(Pow().operand(1, list_of({3}, type)));
    int count = 0;
    for (const Value& result : {a + b, a - b, a * b, a.then(Layer("Neg")), a.then(ReduceSum()), cube}) {
      network.output(std::to_string(count++), result.then(Cast(DataType::int32)));
    }
    const auto draw = [&](unsigned seed) { return random_integers({40}, 0, 65535, DataType::int32, seed).cast(type); };
    expect_matches_reference_in(modes_of(""), network, {draw(1), draw(2)});
  }
}

TEST(Integers, PastTheLimitAreRefusedWhereTheyMustBeExact) {
  const Tensor large = list_of({1, last_exact + 1});
  const auto network_with = [](const auto& body) {
    Network network;
    network.output("y", body(network, network.input("ids", {2}, DataType::int32)));
    return network;
  };
  const auto is_refused = [&](const auto& body) {
    return fails_with(ErrorCode::unsupported, {"\"ids\"", "16777217"}, [&] { run_on(network_with(body), large); });
  };
  const Cast to_float(DataType::float32);
  EXPECT_TRUE(is_refused([](Network&, const Value& x) { return x.then(Slice(0, 1, 2)); }));
  EXPECT_TRUE(is_refused([&](Network&, const Value& x) { return (x - x).then(to_float); }));
  EXPECT_TRUE(
      is_refused([](Network& network, const Value& x) { return network.constant(ramp({4})).then(Gather(0), {x}); }));

  const Network only_cast =
      network_with([&](Network&, const Value& x) { return x.then(Slice(0, 1, 2)).then(to_float); });
  EXPECT_EQ(run_on(only_cast, large), Integers{last_exact});
  const Network moving = network_with([](Network&, const Value& x) { return x.then(Slice(0, 1, 2)); });
  EXPECT_EQ(run_on(moving, list_of({1, -last_exact})), Integers{-last_exact});
}

TEST(Integers, ThatGrowPastTheLimitAreAnErrorUnlessThatCannotMatter) {
  const auto square_then = [](const Layer& last) {
    Network network;
    const Value x = network.input("x", {1}, DataType::int32);
    network.output("y", (x * x).then(last));
    return run_on(network, list_of({5001}));
  };
  const auto is_refused = [&](const Layer& last, const char* culprit) {
    return fails_with(ErrorCode::unsupported, {culprit, "16777216"}, [&] { square_then(last); });
  };
  EXPECT_TRUE(is_refused(Layer("Identity"), "\"y\""));
  EXPECT_TRUE(is_refused(Layer("Mod").operand(1, list_of({10})), "Mod"));
  EXPECT_EQ(square_then(Layer("Min").operand(1, list_of({255}))), Integers{255});
  EXPECT_EQ(square_then(Layer("Greater").operand(1, list_of({255}))), Integers{1});
  EXPECT_EQ(square_then(Cast(DataType::float32)), Integers{25'010'000});
}

TEST(Integers, FromAConstantPastTheLimitAreAnErrorOnlyIfTheyArePicked) {
  Network network;
  network.output(
      "y", network.constant(list_of({5, last_exact + 1})).then(Gather(0), {network.input("i", {1}, DataType::int32)}));
  EXPECT_EQ(run_on(network, list_of({0})), Integers{5});
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"\"y\""}, [&] { run_on(network, list_of({1})); }));
}

}  // namespace
}  // namespace texelnet::test
