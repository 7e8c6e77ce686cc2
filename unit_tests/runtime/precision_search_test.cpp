#include <nlohmann/json.hpp>

#include "backends/comparison.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

using Names = std::vector<std::string>;

constexpr std::array search_renderers{"", "Mali-G57", "Adreno (TM) 630"};

Options searching(const std::vector<Tensor>& sample, const std::string& renderer = "") {
  return Options().precision(Precision::automatic).sample(sample).hint("device.renderer", renderer);
}

Names chosen(const Engine& engine, const char* field) {
  return nlohmann::json::parse(engine.precision_choice())[field];
}

// By the measure that the search promises, but against the CPU.
testing::AssertionResult is_right(Engine engine, const Network& network, const std::vector<Tensor>& inputs) {
  const double error = backends::relative_error(engine.run(inputs)[0], reference(network, inputs)[0]);
  return testing::AssertionResult(error <= 2e-2) << "the error is " << error;
}

Conv scaled_conv(float factor) {
  return Conv(reference(Mul().operand(1, Tensor({}, {factor})), {random_tensor({8, 8, 3, 3}, -0.2F, 0.2F)})).pad(1);
}

// Four convolutions, the second of which makes values `factor` times as large as the others do.
Network with_one_odd_layer(float factor, Index side = 6) {
  return chain({1, 8, side, side}, [&](const Value& x) {
    const Value odd = x.then(scaled_conv(1)).then(scaled_conv(factor).named("odd")).then(LeakyRelu().named("bent"));
    return odd.then(scaled_conv(1 / factor)).then(scaled_conv(1));
  });
}

// The variance in each window, from the means of x and of its square. It cancels nearly every digit.
Value variance_of(const Value& x, const std::string& name) {
  const auto mean = [&](const Value& of, const char* suffix) {
    return of.then(Conv(filled({1, 1, 3, 3}, 1.0F / 9)).named(name + suffix));
  };
  const Value first = mean(x, " mean");
  return mean(x * x, " second moment").then(Sub().named(name), {first * first});
}

TEST(AutoPrecision, ChoosesNothingForAnOrdinaryNetwork) {
  const Engine engine(with_one_odd_layer(1), context(), searching({random_tensor({1, 8, 6, 6})}));
  EXPECT_EQ(engine.precision_choice(), R"({"version":1,"tensors":[],"weights":[]})");
  EXPECT_EQ(nlohmann::json::parse(engine.report())["precision"], "auto");
}

TEST(AutoPrecision, ChoosesOnlyALoudOrAQuietLayerAndTheSameOnEveryDevice) {
  const std::vector inputs{random_tensor({1, 8, 6, 6})};
  for (const float factor : {1e7F, 1e-8F}) {
    const Network network = with_one_odd_layer(factor);
    EXPECT_FALSE(is_right(Engine(network, context(), fp16_options()), network, inputs));
    for (const char* renderer : search_renderers) {
      SCOPED_TRACE(text(factor, " on ", renderer));
      Engine engine(network, context(), searching(inputs, renderer));
      EXPECT_EQ(chosen(engine, "tensors"), (Names{"bent", "odd"}));
      EXPECT_EQ(chosen(engine, "weights"), Names{});
      EXPECT_TRUE(is_right(std::move(engine), network, inputs));
    }
  }
}

TEST(AutoPrecision, TakesNoFlippedRoundingForAFault) {
  const Network quantised = chain({1, 8, 12, 12}, [](Value x) {
    for (int i = 0; i < 12; ++i)
      x = x.then(scaled_conv(4.1F)).then(Layer("Round")).then(Mul().operand(1, Tensor({}, {0.27F})));
    return x;
  });
  const std::vector inputs{random_tensor({1, 8, 12, 12})};
  EXPECT_FALSE(is_right(Engine(quantised, context(), fp16_options()), quantised, inputs));
  EXPECT_EQ(chosen(Engine(quantised, context(), searching(inputs)), "tensors"), Names{});
}

TEST(AutoPrecision, HeedsEverySample) {
  const Network network = with_one_odd_layer(100);
  const std::vector quiet{random_tensor({1, 8, 6, 6})};
  const std::vector loud{random_tensor({1, 8, 6, 6}, -2000, 2000)};
  EXPECT_FALSE(is_right(Engine(network, context(), searching(quiet)), network, loud));
  EXPECT_TRUE(is_right(Engine(network, context(), searching(quiet).sample(loud)), network, loud));
}

TEST(AutoPrecision, ChoosesWhatCancelsAndLeavesWhatFollows) {
  Network network;
  const Value first = variance_of(network.input("x", {1, 1, 24, 24}), "first") * network.constant(Tensor({}, {50}));
  const Value blurred = first.then(AveragePool(2).stride(1)) + network.constant(Tensor({}, {0.7F}));
  const Value second = variance_of(blurred, "second") * network.constant(Tensor({}, {1e5F}));
  network.output("y", second.then(same_conv(8, 1).named("after")).then(same_conv(8, 8).named("last")));
  const std::vector inputs{random_tensor({1, 1, 24, 24}, 0.65F, 0.75F)};
  EXPECT_FALSE(is_right(Engine(network, context(), fp16_options()), network, inputs));
  for (const char* renderer : search_renderers) {
    SCOPED_TRACE(renderer);
    Engine engine(network, context(), searching(inputs, renderer));
    EXPECT_EQ(chosen(engine, "weights").size(), 4U) << engine.precision_choice();
    EXPECT_FALSE(contains(engine.precision_choice(), "last")) << engine.precision_choice();
    EXPECT_TRUE(is_right(std::move(engine), network, inputs));
  }
}

TEST(AutoPrecision, MendsWhatOverflowsOnlyInFp16Arithmetic) {
  const Network network = chain({1, 8, 6, 6}, [](const Value& x) {
    return x.then(Conv(filled({8, 8, 3, 3}, 0x1p-8F)));
  });
  const std::vector inputs{random_tensor({1, 8, 6, 6}, 15000, 16000)};
  EXPECT_TRUE(
      is_right(Engine(network, context(), searching(inputs, "Mali-G57").arithmetic(Precision::fp16)), network, inputs));
}

TEST(AutoPrecision, NeedsSamplesThatFit) {
  const Network network = with_one_odd_layer(1);
  const auto fails = [&](const Options& options, const Names& words) {
    return fails_with(ErrorCode::invalid_argument, words, [&] { Engine(network, context(), options); });
  };
  EXPECT_TRUE(fails(Options().precision(Precision::automatic), {"sample inputs"}));
  EXPECT_TRUE(fails(searching({random_tensor({1, 8, 6, 7})}), {"sample 0", "1x8x6x6"}));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"arithmetic"}, [] { Options().arithmetic(Precision::automatic); }));
}

TEST(PrecisionChoice, ServesAnySizeAndDevice) {
  const Engine searched(with_one_odd_layer(1e7F), context(), searching({random_tensor({1, 8, 6, 6})}));
  const Options options = Options().precision_choice(searched.precision_choice());
  expect_matches_reference(with_one_odd_layer(1e7F, 17), options, {.fp32 = 1e-4, .fp16 = 2e-2});
}

TEST(PrecisionChoice, CoversWhatOnlyAnotherDeviceStores) {
  // A GPU stores the activation, and a software rasteriser the sum before it.
  const Network network = chain({1, 8, 6, 6}, [](const Value& x) {
    return (x.then(scaled_conv(1e7F)) + x).then(LeakyRelu()).then(scaled_conv(1e-7F));
  });
  const std::vector inputs{random_tensor({1, 8, 6, 6})};
  for (const auto& [first, second] : {std::pair{"", "Mali-G57"}, {"Mali-G57", ""}}) {
    const std::string choice = Engine(network, context(), searching(inputs, first)).precision_choice();
    const Options options = Options().precision_choice(choice).hint("device.renderer", second);
    EXPECT_TRUE(is_right(Engine(network, context(), options), network, inputs)) << choice;
  }
}

TEST(PrecisionChoice, MayNameALayerThatAnotherIsFoldedInto) {
  Network network;
  const Value loud = network.input("x", {1, 8, 6, 6}).then(scaled_conv(1e7F).named("conv\n\xff"));
  network.output("y", loud.then(Mul().operand(1, Tensor({}, {2}))).then(scaled_conv(1e-7F)));
  const Options options = Options().precision_choice(R"({"version": 1, "tensors": ["conv\\x0a\\xff"]})");
  EXPECT_TRUE(is_right(Engine(network, context(), options), network, {random_tensor({1, 8, 6, 6})}));
}

}  // namespace
}  // namespace texelnet::test
