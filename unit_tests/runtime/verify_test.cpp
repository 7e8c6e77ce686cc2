#include <nlohmann/json.hpp>

#include "backends/comparison.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

TEST(Verify, NamesTheFirstLayerThatOverflowsFp16) {
  const auto times = [](float factor, const char* name) { return Conv(filled({1, 1, 1, 1}, factor)).named(name); };
  const Network network = chain({1, 1, 2, 2}, [&](const Value& x) {
    return x.then(times(300, "fine")).then(times(300, "too_large")).then(times(0.001F, "after"));
  });
  const std::vector inputs{filled({1, 1, 2, 2}, 1)};
  const std::string message = Engine(network, context(), fp16_options()).verify(inputs).value_or("");
  EXPECT_NE(message.find("too_large"), std::string::npos) << message;
  EXPECT_NE(message.find("overflows fp16"), std::string::npos) << message;
  EXPECT_NE(message.find("--precision auto"), std::string::npos) << message;
  EXPECT_EQ(Engine(network, context()).verify(inputs), std::nullopt);
}

TEST(Verify, NamesTheFirstLayerThatDepartsFromItsReference) {
  CustomLayer wrong("Wrong", "vec4 compute(int x, int y, int s, int n) { return 2.0 * fetch_input0(x, y, s, n); }");
  wrong.reference([](const std::vector<Tensor>& inputs) { return inputs[0]; });
  const Network network =
      chain({1, 3, 2, 2}, [&](const Value& x) { return x.then(MaxPool(1)).then(wrong).then(MaxPool(2)); });
  const std::string message = Engine(network, context()).verify({random_tensor({1, 3, 2, 2})}).value_or("");
  EXPECT_NE(message.find("Wrong"), std::string::npos) << message;
  EXPECT_NE(message.find("departs"), std::string::npos) << message;
}

TEST(Verify, ChecksTheOtherLayersAroundOneWithNoReference) {
  const std::string doubling = "vec4 compute(int x, int y, int s, int n) { return 2.0 * fetch_input0(x, y, s, n); }";
  const CustomLayer trusted("Trusted", doubling);
  CustomLayer wrong("Wrong", doubling);
  wrong.reference([](const std::vector<Tensor>& inputs) { return inputs[0]; });
  const auto verify_with = [&](const Layer& last) {
    const auto body = [&](const Value& x) { return x.then(Tanh()).then(trusted).then(MaxPool(2)).then(last); };
    return Engine(chain({1, 3, 4, 4}, body), context()).verify({random_tensor({1, 3, 4, 4})});
  };
  EXPECT_EQ(verify_with(Sigmoid()), std::nullopt);
  EXPECT_NE(verify_with(wrong).value_or("").find("Wrong"), std::string::npos);
}

TEST(Verify, FollowsLayersThatATransposeWasMovedAcross) {
  Network network;
  const Value x = network.input("x", {2, 3, 4, 5});
  const Value last = x.then(Transpose({0, 2, 3, 1}));
  const Value gate = x.then(ReduceMean({0, 2, 3})).then(Reshape({1, 1, 1, 3})).then(Sigmoid());
  const Value swish = (last + network.constant(ramp({3}))).then(Clip(0, 6)) * last;
  network.output("first", swish.then(Transpose({0, 3, 1, 2})));
  network.output("second", (swish * gate).then(Transpose({0, 3, 1, 2})));
  expect_matches_reference(network);
  EXPECT_EQ(Engine(network, context()).verify({random_tensor({2, 3, 4, 5})}), std::nullopt);
}

TEST(Verify, TakesAMaskForNoOverflow) {
  const Tensor mask({1, 4}, {0, 0, -3.4e38F, -3.4e38F});
  for (const Layer& reader : std::vector<Layer>{Softmax(1), Sigmoid(), ReduceMax({1})}) {
    Network network;
    network.output("y", (network.input("x", {1, 4}) + network.input("mask", {1, 4})).then(reader));
    EXPECT_EQ(Engine(network, context()).verify({random_tensor({1, 4}), mask}), std::nullopt);
  }
}

TEST(Departure, CountsOneWrongIntegerOrInfinity) {
  const auto departs = [](const Tensor& actual, const Tensor& expected) {
    return backends::departure(actual, expected, Precision::fp16).has_value();
  };
  const float infinity = std::numeric_limits<float>::infinity();
  EXPECT_FALSE(departs({{2}, {1e6F, 5}}, Tensor::from_integers({2}, {1'000'000, 5})));
  EXPECT_TRUE(departs({{2}, {1e6F, 5}}, Tensor::from_integers({2}, {1'000'001, 5})));
  EXPECT_TRUE(departs({{2}, {std::nanf(""), 5}}, {{2}, {-infinity, 5}}));
  EXPECT_TRUE(departs({{2}, {0, 5}}, {{2}, {std::nanf(""), 5}}));
  EXPECT_TRUE(departs({{2}, {-3.4e38F, 6}}, {{2}, {-3.4e38F, 5}}));  // The mask must not hide the rest.
  EXPECT_FALSE(departs({{2}, {-infinity, 5}}, {{2}, {-3.4e38F, 5}}));
}

TEST(Profile, HasARowForEachPassOfTheReport) {
  Engine engine(chain({1, 4, 4, 4}, [](const Value& x) { return x.then(same_conv(4, 4, 1)).then(MaxPool(2)); }),
                context());
  const auto profile = nlohmann::json::parse(engine.profile({random_tensor({1, 4, 4, 4})}));
  const auto report = nlohmann::json::parse(engine.report());
  ASSERT_EQ(profile["passes"].size(), 2U);
  for (int i : {0, 1}) {
    EXPECT_EQ(profile["passes"][i]["name"], report["passes"][i]["name"]);
    EXPECT_EQ(profile["passes"][i]["variant"], report["passes"][i]["variant"]);
    EXPECT_TRUE(profile["passes"][i]["ms"].is_number());
  }
}

}  // namespace
}  // namespace texelnet::test
