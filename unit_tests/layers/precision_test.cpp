// What must be right in plain fp16, from a network's structure alone.

#include <limits>

#include "core/half.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

constexpr float lowest_float = std::numeric_limits<float>::lowest();
constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

Value scalar_in(Network& network, float value) { return network.constant(Tensor({}, {value})); }

// Two sequences of six tokens. Two tokens of the first are padding, and all of the second.
Tensor padding_mask(float visible, float hidden) {
  std::vector<float> values(12, hidden);
  std::fill_n(values.begin(), 4, visible);
  return {{2, 1, 6}, values};
}

// `masked` is given the scores and the mask.
template <class Masking>
void expect_right_attention(const Tensor& mask, const Masking& masked) {
  Network network;
  const Value scores = network.input("q", {2, 6, 8}).then(MatMul(), {network.input("k", {2, 8, 6})});
  const Value weights = masked(network, scores, network.input("mask", mask.shape(), mask.type())).then(Softmax(-1));
  network.output("y", weights.then(MatMul(), {network.constant(random_tensor({2, 6, 5}))}));
  expect_matches_reference(network, {random_tensor({2, 6, 8}), random_tensor({2, 8, 6}, -1, 1, 2), mask});
}

TEST(Attention, TakesAMaskThatIsAdded) {
  const auto add = [](Network&, const Value& scores, const Value& mask) { return scores + mask; };
  expect_right_attention(padding_mask(0, lowest_float), add);
  expect_right_attention(padding_mask(0, minus_infinity), add);  // The second sequence is all NaN.
}

TEST(Attention, TakesAMaskThatIsComputedOrSelects) {
  const Tensor mask = padding_mask(1, 0).cast(DataType::int64);
  expect_right_attention(mask, [](Network& network, const Value& scores, const Value& given) {
    return scores + (scalar_in(network, 1) - given.then(Cast(DataType::float32))) * scalar_in(network, lowest_float);
  });
  expect_right_attention(mask, [](Network& network, const Value& scores, const Value& given) {
    return given.then(Cast(DataType::boolean)).then(Layer("Where"), {scores, scalar_in(network, lowest_float)});
  });
}

TEST(Attention, TakesScoresThatOverflowBeforeTheyAreScaled) {
  Network network;
  const Value scores = network.input("q", {1, 5, 64}).then(MatMul(), {network.input("k", {1, 64, 7})});
  network.output("y", (scores * scalar_in(network, 0.125F)).then(Softmax(-1)));
  // Scores near 9,000 keep three decimals even in fp32.
  expect_matches_reference(network, {random_tensor({1, 5, 64}, 32, 35), random_tensor({1, 64, 7}, 33.9F, 34.1F, 2)},
                           Options(), {.fp32 = 1e-2, .fp16 = 1e-2});
}

TEST(Softmax, MayBeWrittenOut) {
  Network network;
  const Value logits = network.input("x", {1, 6, 5, 7});
  const Value powers = logits.then(Layer("Exp"));
  network.output("divided", powers / powers.then(ReduceSum({1})));
  const Value masked = powers * network.constant(Tensor({7}, {1, 1, 1, 1, 1, 0, 0}));
  network.output("masked", masked * masked.then(ReduceSum({3})).then(Layer("Reciprocal")));
  network.output("mixed", powers.then(MatMul(), {network.input("v", {7, 3})}) / powers.then(ReduceSum({3})));
  expect_matches_reference(network, {random_tensor({1, 6, 5, 7}, -40, 40), random_tensor({7, 3})});
}

TEST(LargeConstants, KeepWhatComesFromThemButNotWhatTheyOnlyBound) {
  Network network;
  const Value x = network.input("x", {1, 4, 3, 3});
  network.output("masked", x + network.constant(Tensor({3}, {0, lowest_float, -1e9F})));
  network.output("padded", x.then(Pad({0, 0, 1, 1, 0, 0, 1, 1}).operand(2, Tensor({}, {lowest_float}))));
  expect_matches_reference(network);

  const Network clipped = chain({1, 4, 3, 3}, [](const Value& in) { return in.then(Clip(0, -lowest_float)); });
  EXPECT_EQ(plan_for(clipped)->plan.passes.back().target.form.room.storage, Storage::half);
}

TEST(SharedTensors, HaveOneValueForAllTheirReaders) {
  // Whole numbers, so that rounding makes no ties.
  const Tensor scores = reference(Layer("Round"), {random_tensor({1, 2, 9, 9}, 0, 255)});
  for (const Layer& scaling : std::vector<Layer>{Mul().operand(1, Tensor({}, {0.1F})), Clip(0.1F, 199.9F)}) {
    for (const bool subtracts : {false, true}) {
      Network network;
      const Value heat = network.input("x", scores.shape()).then(scaling);
      const Value highest = heat.then(MaxPool(3).stride(1).pad(1));
      const Layer equal("Equal");
      network.output("peaks",
                     subtracts ? (heat - highest).then(equal, {scalar_in(network, 0)}) : heat.then(equal, {highest}));
      network.output("highest", highest);
      expect_matches_reference(network, {scores});
    }
  }
}

TEST(Comparisons, SeeTheirOperandsUnrounded) {
  const Tensor close({4}, {0.1F, 0.10001F, 0.09999F, 1e-9F});
  for (const char* op : {"Equal", "Greater"})
    expect_matches_reference_on(Layer(op).operand(1, Tensor({}, {0.1F})), {close});
}

TEST(Sines, KeepTheirDigitsOverManyTurns) {
  const Network network = network_of_each({Layer("Sin"), Layer("Cos")}, {ramp({4, 50})});
  expect_matches_reference_in({modes()[0]}, network, {random_tensor({4, 50}, -2000, 2000)}, {.fp32 = 1e-6});
}

TEST(ReduceLogSumExp, GivesTheInfinityOfItsInput) {
  const Tensor rows({3, 2}, {minus_infinity, minus_infinity, minus_infinity, 1, -minus_infinity, 1});
  const Layer layer = Layer("ReduceLogSumExp").operand(1, Tensor::from_integers({1}, {1}));
  EXPECT_EQ(values_of(reference(layer, {rows})), (std::vector<float>{minus_infinity, 1, -minus_infinity}));
  expect_matches_reference_on(layer, {rows});
}

TEST(LogSoftmax, KeepsALogarithmThatIsNearlyZero) {
  const Tensor rows({2, 3}, {5, -13, -13, 4, 4, -200});
  const Network network = chain({2, 3}, [](const Value& x) {
    const Value shifted = x - x.then(ReduceMax({1}));
    const Value spelled_out = shifted - shifted.then(Exp()).then(ReduceSum({1})).then(Log());
    return x.then(LogSoftmax()).then(Concat(0), {spelled_out});
  });
  const double nearly_zero = -2 * std::exp(-18.0);
  EXPECT_NEAR(reference(LogSoftmax(), {rows}).floats()[0] / nearly_zero, 1, 1e-6);
  for (const auto& [mode, outputs] : run_in_each(modes(), network, {rows})) {
    for (const int first : {0, 6}) {
      const std::vector<float> values = values_of(outputs[0]);
      EXPECT_NEAR(values[first + 3], -std::log(2.0), 1e-3) << mode.name;
      if (mode.precision == Precision::fp32) {
        EXPECT_NEAR(values[first] / nearly_zero, 1, 1e-4) << mode.name;
      }
    }
  }
}

TEST(Mod, TakesAnInfiniteDivisor) {
  const float infinity = -minus_infinity;
  const std::vector inputs{Tensor({5}, {-3, 3, -1, 1, 0}),
                           Tensor({5}, {infinity, infinity, -infinity, -infinity, infinity})};
  EXPECT_EQ(values_of(reference(Layer("Mod"), inputs)), (std::vector<float>{infinity, 3, -1, -infinity, 0}));
  const Network network = network_of_each({Layer("Mod"), Layer("Mod").set("fmod", 1)}, inputs);
  expect_matches_reference(network, inputs, Options(), exact);
}

TEST(NaN, SurvivesRoundingWhateverItsBits) {
  const CustomLayer nans("NaNs", R"(vec4 compute(int x, int y, int s, int n) {
    return uintBitsToFloat(uvec4(0x7fffffffu, 0xffffffffu, 0x7ffff000u, 0x7fc00000u) + uint(x));
  })");
  for (const Layer& last : std::vector<Layer>{Layer("Identity"), Cast(DataType::float16), Cast(DataType::bfloat16)}) {
    const Network network = chain({1, 4, 1, 1}, [&](const Value& x) { return x.then(nans).then(last); });
    for (const auto& [mode, outputs] : run_in_each(modes(), network, {filled({1, 4, 1, 1}, 0)})) {
      for (const float value : values_of(outputs[0])) EXPECT_TRUE(std::isnan(value)) << mode.name;
    }
  }
}

}  // namespace
}  // namespace texelnet::test
