#include "graph/resolve.hpp"
#include "graph/evaluate.hpp"

#include "graph/rewrite.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

graph::Graph resolved(const Network& network, const std::map<std::string, Shape>& shapes = {}) {
  return graph::resolve(graph::Access::graph(network), shapes);
}

std::vector<std::string> operators_of(const graph::Graph& graph) {
  std::vector<std::string> names;
  for (const graph::Node& node : graph.nodes) names.push_back(node.op);
  return names;
}

TEST(Resolve, FillsOpenSizesAndLeavesTheNetworkAlone) {
  Network network;
  network.output("y", network.input("x", {1, 3, any_size, any_size}).then(MaxPool(2).stride(2)));
  const graph::Graph graph = resolved(network, {{"x", {1, 3, 8, 6}}});
  EXPECT_EQ(graph.describe(graph.outputs)[0].shape, (Shape{1, 3, 4, 3}));
  EXPECT_EQ(network.inputs()[0].shape, (Shape{1, 3, any_size, any_size}));

  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"x\"", "1x3x?x?"}, [&] { resolved(network); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"1x4x8x6"}, [&] { resolved(network, {{"x", {1, 4, 8, 6}}}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"z\""}, [&] { resolved(network, {{"z", {1}}}); }));
}

TEST(Resolve, FoldsConstantsAndDropsWhatNoOutputNeeds) {
  Network network;
  const Value x = network.input("x", {3});
  x.then(Tanh());
  network.output("y", x * network.constant(ramp({3})).then(Neg()));
  const graph::Graph graph = resolved(network);
  ASSERT_EQ(operators_of(graph), std::vector<std::string>{"Mul"});
  EXPECT_EQ(values_of(graph.call_of(graph.nodes[0]).value(1)), (std::vector<float>{0, -1, -2}));
}

TEST(Resolve, FoldsIntegersExactly) {
  constexpr std::int64_t big = (std::int64_t{1} << 60) + 1;
  Network network;
  const Value x = network.constant(Tensor::from_integers({1}, {big}));
  network.output("y", x + x);
  EXPECT_EQ(reference(network, {})[0].integers()[0], 2 * big);
}

TEST(Resolve, ListsEveryProblemAtOnce) {
  Network network;
  const Value x = network.input("x", {2, 3});
  network.output("a", x.then(Softmax(5).named("first")).then(Relu()));
  network.output("b", x.then(Layer("Reshape").named("second"), {network.input("shape", {2})}));
  EXPECT_TRUE(
      fails_with(ErrorCode::unsupported, {"first", "axis 5", "second", "constant"}, [&] { resolved(network); }));
}

TEST(Resolve, ChecksTheInputsOfAFrame) {
  const graph::Graph graph = resolved(network_of(Relu(), {ramp({2, 3})}));
  EXPECT_EQ(graph::conform_inputs(graph, {ramp({2, 3}).cast(DataType::uint8)})[0].type(), DataType::float32);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"1 input"}, [&] { graph::conform_inputs(graph, {}); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"2x3", "3x2"}, [&] {
    graph::conform_inputs(graph, {ramp({3, 2})});
  }));
}

TEST(FoldAffine, FoldsOnlyIntoAResultWithNoOtherReader) {
  const BatchNormalization norm(filled({2}, 6), filled({2}, 1), filled({2}, 2), filled({2}, 4), 0);
  Network network;
  const Value convolved = network.input("x", {1, 2, 3, 3}).then(Conv(ramp({2, 2, 1, 1})));
  network.output("y", convolved.then(norm).then(norm));

  const graph::Graph folded = graph::fold_affine(resolved(network));
  ASSERT_EQ(operators_of(folded), std::vector<std::string>{"Conv"});
  // Twice 3x - 5.
  EXPECT_EQ(folded.nodes[0].affine->scale, (std::vector<float>{9, 9}));
  EXPECT_EQ(folded.nodes[0].affine->shift, (std::vector<float>{-20, -20}));

  network.output("shared", convolved);
  EXPECT_FALSE(graph::fold_affine(resolved(network)).nodes[0].affine);
}

}  // namespace
}  // namespace texelnet::test
