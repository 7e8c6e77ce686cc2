#include <set>

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

void expect_moves(const std::vector<Layer>& layers, const Shape& shape) {
  const std::vector<Tensor> inputs{random_tensor(shape)};
  expect_matches_reference(network_of_each(layers, inputs), inputs, Options(), exact);
}

TEST(Reshape, MatchesReference) {
  expect_moves({Reshape({0, -1, 3}), Reshape({-1}), Reshape({3, 1, 2, 5, 2, 3}), Flatten(), Flatten(3), Squeeze({2}),
                Unsqueeze({0, -1}), Identity(), Dropout()},
               {2, 15, 1, 6});
}

TEST(Transpose, MatchesReference) {
  expect_moves({Transpose({0, 2, 3, 1}), Transpose({0, 1, 3, 2}), Layer("Transpose")}, {2, 13, 7, 5});
  expect_moves({Transpose({4, 0, 5, 2, 1, 3})}, {2, 3, 2, 5, 3, 2});
}

TEST(Slice, MatchesReference) {
  expect_moves({Slice(1, 4, 12), Slice(1, 3, -1), Slice(2, 1, 100, 2), Slice(-1, -1, -100, -2), Slice(0, 1, 2)},
               {2, 13, 7, 5});
}

TEST(Split, MatchesReference) {
  expect_moves({Split(1, {4, 3, 6}), Layer("Split").set("axis", 2).set("num_outputs", 2).outputs(2)}, {1, 13, 7, 5});
}

TEST(Pad, MatchesReference) {
  const Integers sizes{0, 1, 2, 0, 0, 2, 1, 3};
  expect_moves({Pad(sizes), Pad(sizes).operand(2, filled({}, 1.5F)), Pad(sizes).set("mode", "reflect"),
                Pad(sizes).set("mode", "edge"), Pad(sizes).set("mode", "wrap"), Pad({1, 0, -1, 1, 0, -2, 0, 0})},
               {1, 6, 4, 5});
}

TEST(Gather, MatchesReference) {
  expect_moves({Gather(1, Tensor::from_integers({5}, {12, 0, -2, 5, 5})), Gather(0, Tensor::from_integers({}, {1})),
                Gather(3, Tensor::from_integers({2, 2}, {4, 0, -1, 2}))},
               {2, 13, 3, 5});
}

TEST(Gather, TakesComputedIndices) {
  expect_matches_reference_on(Gather(1), {random_tensor({2, 5000}), Tensor::from_integers({3}, {4099, -1, 0})},
                              Options(), exact);
}

TEST(Repeat, MatchesReference) { expect_moves({Expand({2, 1, 5, 4, 3}), Tile({2, 3, 1, 2})}, {1, 5, 1, 3}); }

TEST(PixelShuffle, MatchesReference) {
  expect_moves({DepthToSpace(2), DepthToSpace(2).set("mode", "CRD"), SpaceToDepth(3)}, {2, 12, 3, 6});
}

TEST(Concat, MatchesReference) {
  expect_matches_reference(Concat(1), {2, 8, 3, 5}, {2, 5, 3, 5}, Options(), exact);
  expect_matches_reference(Concat(1), {1, 3, 3, 5}, {1, 6, 3, 5}, Options(), exact);
  expect_matches_reference(Concat(0), {1, 5}, {2, 5}, Options(), exact);
  expect_matches_reference(Concat(-1).operand(1, random_tensor({2, 5, 1})), {2, 5, 3}, {2, 5, 2}, Options(), exact);
}

TEST(Concat, TakesMoreInputsThanAShaderHasTextures) {
  std::vector<Tensor> parts;
  for (int i = 0; i < 20; ++i) parts.push_back(random_tensor({1, 1 + i % 3, 2, 3}, -1, 1, i));
  expect_matches_reference_on(Concat(1), parts, Options(), exact);
}

// Splits its input into parts of two channels, and joins them backwards.
Network rejoining(int count, const std::optional<Layer>& between) {
  Network network;
  std::vector<Value> parts = network.input("x", {1, 2 * count, 2, 3}).then_all(Split(1, Integers(count, 2)), {});
  for (Value& part : parts) part = between ? part.then(*between) : part;
  network.output("y", parts.back().then(Concat(1), {parts.rbegin() + 1, parts.rend()}));
  return network;
}

TEST(Concat, GathersManyPartsOfOneTensorInOnePass) {
  EXPECT_EQ(plan_for(rejoining(200, std::nullopt))->plan.passes.size(), 1U);
  expect_matches_reference(rejoining(200, std::nullopt), Options(), exact);
}

TEST(Concat, SharesProgramsAmongItsGroups) {
  const auto programs = [](int count) { return plan_for(rejoining(count, Layer("Abs")))->plan.programs.size(); };
  EXPECT_LE(programs(200), 3 * programs(20));
  expect_matches_reference_in({modes().back()}, rejoining(25, Layer("Abs")), {random_tensor({1, 50, 2, 3})}, exact);
}

TEST(Movement, RunsOfItMatchReference) {
  Network network;
  const Value x = network.input("x", {1, 12, 5, 3}).then(Sigmoid());
  const Value shuffled = x.then(Reshape({1, 3, 4, 5, 3})).then(Transpose({0, 2, 1, 3, 4})).then(Reshape({1, 12, 5, 3}));
  network.output("y",
                 shuffled.then(Pad({0, 0, 1, 1, 0, 0, 1, 0})).then(Slice(1, 1, 9)).then(DepthToSpace(2)).then(Exp()));
  expect_matches_reference(network);
}

TEST(Movement, AnInputOrAConstantCanBeAnOutput) {
  Network network;
  const Value x = network.input("x", {1, 5, 2, 3});
  network.input("unused", {2});
  network.output("same", x);
  network.output("again", x);
  network.output("constant", network.constant(ramp({2, 3})));
  expect_matches_reference(network, Options(), exact);
}

// Shaders divide with floats while that is exact, which is up to about a million.
TEST(Reshape, FindsEveryElementOnBothSidesOfTheLimitOfFloatDivision) {
  for (const std::int64_t width : {10009, 130003}) {
    const Tensor input = ramp({1, 3, 33, width});
    const Network network = network_of(Reshape({1, 1, width, 99}), {input});
    const Tensor output = Engine(network, context(), Options().precision(Precision::fp32)).run({input})[0];
    EXPECT_TRUE(std::equal(input.floats().begin(), input.floats().end(), output.floats().begin())) << width;
  }
}

}  // namespace
}  // namespace texelnet::test
