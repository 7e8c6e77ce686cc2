#include "graph/rewrite.hpp"

#include "graph/evaluate.hpp"
#include "graph/resolve.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// The operators that are left, after checking that the outputs have not changed.
std::vector<std::string> rewritten_ops(const Network& network) {
  const graph::Graph rewritten =
      graph::merge_siblings(graph::rewrite(graph::resolve(graph::Access::graph(network), {})));
  const std::vector inputs{random_tensor(network.inputs()[0].shape)};
  const std::vector<Tensor> values = graph::evaluate(rewritten, inputs);
  const std::vector<Tensor> expected = reference(network, inputs);
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_TRUE(is_close(values[rewritten.outputs[i].value], expected[i], 0));

  std::vector<std::string> ops;
  for (const graph::Node& node : rewritten.nodes) ops.push_back(node.op);
  return ops;
}

using Ops = std::vector<std::string>;

const Shape uneven{2, 3, 4, 5};

TEST(Rewrite, RemovesTransposesThatCancel) {
  Network network;
  const Value there = network.input("x", uneven).then(Relu()).then(Transpose({0, 2, 3, 1}));
  network.output("y", there.then(Transpose({0, 3, 1, 2})).then(Neg()));
  EXPECT_EQ(rewritten_ops(network), (Ops{"Relu", "Neg"}));
}

TEST(Rewrite, MergesTransposesThatDoNot) {
  Network network;
  const Value x = network.input("x", uneven);
  network.output("y", x.then(Transpose({0, 2, 3, 1})).then(Layer("Transpose")).then(Transpose({1, 0, 2, 3})));
  EXPECT_EQ(rewritten_ops(network), Ops{"Transpose"});
}

TEST(Rewrite, KeepsATransposeThatHasAnotherReader) {
  Network network;
  const Value there = network.input("x", uneven).then(Transpose({3, 0, 1, 2}));
  network.output("there", there);
  network.output("back", there.then(Transpose({1, 2, 3, 0})));
  EXPECT_EQ(rewritten_ops(network), Ops{"Transpose"});
}

TEST(Rewrite, CancelsTransposesAcrossPointwiseLayers) {
  Network network;
  const Value x = network.input("x", uneven);
  const Value last = x.then(Transpose({0, 2, 3, 1}));
  const Value gate = x.then(ReduceMean({0, 2, 3})).then(Reshape({1, 1, 1, 3})).then(Sigmoid());
  const Value swish = (last + network.constant(ramp({3}))).then(Clip(0, 6)) * last;
  network.output("first", swish.then(Transpose({0, 3, 1, 2})));
  network.output("second", (swish * gate).then(Transpose({0, 3, 1, 2})));
  EXPECT_EQ(rewritten_ops(network),
            (Ops{"ReduceMean", "Reshape", "Add", "Clip", "Mul", "Transpose", "Sigmoid", "Mul"}));
}

TEST(Rewrite, LeavesATransposeWhereMovingItWouldAddAnother) {
  Network network;
  const Value x = network.input("x", {3, 3, 3, 3});
  network.output("y", (x.then(Transpose({0, 2, 3, 1})) + x).then(Transpose({0, 3, 1, 2})));
  EXPECT_EQ(rewritten_ops(network), (Ops{"Transpose", "Add", "Transpose"}));
}

}  // namespace
}  // namespace texelnet::test
