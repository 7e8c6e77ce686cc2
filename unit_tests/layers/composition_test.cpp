// Networks inside networks, and the crop that joins a detector to a second model.

#include <nlohmann/json.hpp>
#include <numbers>

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

// It has its channels last, as a .tflite model does.
Network channels_last_model() {
  Network network;
  const Value x = network.input("pixels", {1, any_size, any_size, 3}).then(Transpose({0, 3, 1, 2}));
  network.output("same", x.then(same_conv(3, 3)).then(Transpose({0, 2, 3, 1})));
  return network;
}

TEST(AppliedNetwork, FusesWithWhatIsAroundIt) {
  const Network model = channels_last_model();
  Network composed;
  const Value before = composed.input("x", {1, 3, 7, 5}).then(Relu()).then(Transpose({0, 2, 3, 1}));
  composed.output("y", before.then(model).then(model).then(Transpose({0, 3, 1, 2})).then(Sigmoid()));
  Network plain;
  plain.output("y",
               plain.input("x", {1, 3, 7, 5}).then(Relu()).then(same_conv(3, 3)).then(same_conv(3, 3)).then(Sigmoid()));

  const std::vector<Tensor> inputs{random_tensor({1, 3, 7, 5})};
  EXPECT_TRUE(is_close(reference(composed, inputs)[0], reference(plain, inputs)[0], 0));
  EXPECT_EQ(plan_for(composed)->plan.passes.size(), 2U);
  expect_matches_reference(composed, inputs);
}

TEST(AppliedNetwork, ConvertsItsInputsAndGivesEveryOutput) {
  Network inner;
  const Value whole = inner.input("whole", {2}, DataType::int32);
  inner.output("sum", whole.then(Cast(DataType::float32)) + inner.input("real", {2}));
  inner.output("constant", inner.constant(Tensor({}, {7})));
  EXPECT_EQ(inner.output_names(), (std::vector<std::string>{"sum", "constant"}));

  Network outer;
  const Value x = outer.input("x", {2});
  const std::vector<Value> results = x.then_all(inner, {x});
  outer.output("y", results[0] * results[1]);
  inner = Network();
  EXPECT_EQ(values_of(Engine(outer, context()).run({Tensor({2}, {1.5F, -2.5F})})[0]),
            (std::vector<float>{17.5F, -31.5F}));
}

TEST(AppliedNetwork, NamesAnInputThatDoesNotFit) {
  Network outer;
  const Value x = outer.input("x", {1, 3, 7, 5});
  outer.output("y", x.then(channels_last_model()));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"\"pixels\"", "1x?x?x3", "1x3x7x5"}, [&] { Engine(outer, context()); }));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"takes 1 input, not 2"}, [&] { x.then(channels_last_model(), {x}); }));
}

TEST(RotatedCrop, CutsBoxesWorkedOutByHand) {
  // Upright; turned clockwise by a quarter, so that its top is the picture's right; and half outside.
  const Tensor boxes({3, 5}, {2, 1, 2, 2, 0, 2, 1, 2, 2, std::numbers::pi_v<float> / 2, 4, 2, 2, 2, 0});
  const Tensor expected({3, 1, 2, 2}, {1, 2, 5, 6, 2, 6, 1, 5, 7, 0, 11, 0});
  EXPECT_TRUE(is_close(reference(RotatedCrop(2, 2), {ramp({1, 1, 3, 4}), boxes}), expected, 1e-6));
}

TEST(RotatedCrop, MatchesReference) {
  const std::vector<Tensor> inputs{random_tensor({1, 5, 17, 13}),
                                   Tensor({2, 5}, {6.3F, 8, 9, 14, 0.5F, 1, 2, 30, 4, -2})};
  expect_matches_reference(network_of_each({RotatedCrop(4, 3), RotatedCrop(4, 3).set("antialias", 1)}, inputs), inputs);
}

std::pair<double, double> constant_and_shared_bytes(const Engine& engine) {
  const auto totals = nlohmann::json::parse(engine.report())["totals"];
  return {totals["constant_bytes"], totals["shared_bytes"]};
}

TEST(SharedWeights, ServeASecondSizeAndOutliveTheFirst) {
  Network network;
  Value x = network.input("x", {1, 8, any_size, any_size});
  for (const Conv& conv : {same_conv(24, 8), same_conv(40, 24, 1), same_conv(8, 40)}) x = x.then(conv).then(Relu());
  network.output("y", x);
  const std::vector<Tensor> inputs{random_tensor({1, 8, 36, 64})};
  const Tensor expected = reference(network, inputs)[0];
  for (const char* renderer : {"", "Mali-G57", "Adreno (TM) 630"}) {
    const Options options = Options().hint("device.renderer", renderer);
    std::optional<Engine> upright(std::in_place, network, context(), Options(options).shape("x", {1, 8, 64, 36}));
    Engine sideways(network, context(), Options(options).shape("x", inputs[0].shape()));
    EXPECT_EQ(constant_and_shared_bytes(*upright).second, 0) << renderer;
    const auto [all, shared] = constant_and_shared_bytes(sideways);
    EXPECT_EQ(shared, all) << renderer;
    upright.reset();
    EXPECT_TRUE(is_close(sideways.run(inputs)[0], expected, Tolerance().fp16)) << renderer;
  }
}

TEST(SharedWeights, AreNeverAnotherNetworks) {
  const std::vector<Tensor> inputs{filled({1, 1, 1, 1}, 1)};
  Engine two(network_of(Conv(filled({1, 1, 1, 1}, 2)), inputs), context());
  Engine three(network_of(Conv(filled({1, 1, 1, 1}, 3)), inputs), context());
  EXPECT_EQ(two.run(inputs)[0].floats()[0], 2);
  EXPECT_EQ(three.run(inputs)[0].floats()[0], 3);
}

}  // namespace
}  // namespace texelnet::test
