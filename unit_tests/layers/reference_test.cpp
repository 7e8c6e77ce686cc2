#include "graph/graph.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// The GPU is tested against the CPU references, so these check the references against sums done by hand.

void expect_gives(const Layer& layer, const std::vector<Tensor>& inputs, const Shape& shape,
                  const std::vector<float>& values) {
  const Tensor actual = reference(layer, inputs).cast(DataType::float32);
  EXPECT_TRUE(is_close(actual, Tensor(shape, values), 2e-6)) << testing::PrintToString(values);
}

TEST(Reference, Convolutions) {
  const Tensor kernel({1, 1, 2, 2}, {1, 2, 3, 4});
  expect_gives(Conv(kernel, filled({1}, 100)), {ramp({1, 1, 2, 3})}, {1, 1, 1, 2}, {127, 137});
  expect_gives(Conv(kernel).dilation(2), {ramp({1, 1, 3, 3})}, {1, 1, 1, 1}, {54});
  expect_gives(Conv(kernel).stride(2).pad({1, 1, 0, 0}), {ramp({1, 1, 3, 3})}, {1, 1, 2, 2}, {0, 11, 30, 67});
  expect_gives(Conv(Tensor({2, 2, 1}, {1, 2, 3, 4})).groups(2), {ramp({1, 4, 1})}, {1, 2, 1}, {2, 18});
  expect_gives(ConvTranspose(Tensor({1, 1, 3}, {1, 2, 3})).stride(2), {Tensor({1, 1, 2}, {1, 10})}, {1, 1, 5},
               {1, 2, 13, 20, 30});
}

TEST(Reference, MatrixProducts) {
  expect_gives(MatMul(), {ramp({2, 3}), ramp({3, 2})}, {2, 2}, {10, 13, 28, 40});
  expect_gives(Gemm(ramp({2, 3}), Tensor({2}, {1, 2})).transposed().set("alpha", 2.0F).set("beta", 10.0F),
               {ramp({1, 3})}, {1, 2}, {20, 48});
}

TEST(Reference, Pools) {
  const Tensor x({1, 1, 5}, {1, -2, 7, 4, -5});
  expect_gives(MaxPool(2).stride(2).set("ceil_mode", 1), {x}, {1, 1, 3}, {1, 7, -5});
  expect_gives(AveragePool(3).stride(2).pad(1), {x}, {1, 1, 3}, {-0.5F, 3, -0.5F});
  expect_gives(AveragePool(3).stride(2).pad(1).set("count_include_pad", 1), {x}, {1, 1, 3}, {-1 / 3.0F, 3, -1 / 3.0F});
  expect_gives(GlobalAveragePool(), {x}, {1, 1, 1}, {1});
  expect_gives(GlobalMaxPool(), {x}, {1, 1, 1}, {7});
}

TEST(Reference, Reductions) {
  const Tensor x({2, 2}, {3, -4, 6, 8});
  expect_gives(ReduceMean({0}), {x}, {1, 2}, {4.5F, 2});
  expect_gives(ReduceSum({}, false), {x}, {}, {13});
  expect_gives(ReduceMax({1}, false), {x}, {2}, {3, 8});
  expect_gives(ReduceMin({1}), {x}, {2, 1}, {-4, 6});
  expect_gives(ReduceProd({1}), {x}, {2, 1}, {-12, 48});
  expect_gives(ReduceL1({1}), {x}, {2, 1}, {7, 14});
  expect_gives(ReduceL2({1}), {x}, {2, 1}, {5, 10});
  expect_gives(ReduceSumSquare({1}), {x}, {2, 1}, {25, 100});
  expect_gives(ArgMax(1), {x}, {2, 1}, {0, 1});
  expect_gives(ArgMin(0).set("select_last_index", 1), {filled({3}, 1)}, {1}, {2});
  expect_gives(Softmax(), {Tensor({2}, {0, std::log(3.0F)})}, {2}, {0.25F, 0.75F});
  expect_gives(LogSoftmax(), {Tensor({2}, {0, 1000})}, {2}, {-1000, 0});
}

TEST(Reference, Normalizations) {
  const Tensor x({1, 2, 2}, {1, 3, 9, 15});
  const Tensor scale({2}, {1, 2});
  const Tensor bias({2}, {0, 10});
  expect_gives(BatchNormalization(scale, bias, Tensor({2}, {1, 3}), Tensor({2}, {3, 8}), 1), {x}, {1, 2, 2},
               {0, 1, 14, 18});
  expect_gives(InstanceNormalization(scale, bias, 0), {x}, {1, 2, 2}, {-1, 1, 8, 12});
  expect_gives(LayerNormalization(scale, bias, 0), {x}, {1, 2, 2}, {-1, 12, -1, 12});
  // All four have mean 7 and variance 30.
  expect_gives(GroupNormalization(1, scale, bias, 6), {x}, {1, 2, 2}, {-1, -4 / 6.0F, 10 + 4 / 6.0F, 10 + 16 / 6.0F});
  expect_gives(LRN(2, 2, 0.5F, 0), {Tensor({1, 2, 1, 1}, {3, 4})}, {1, 2, 1, 1}, {0.6F, 1});
}

TEST(Reference, Activations) {
  const auto expect_at_minus_one_and_two = [](const Layer& layer, float low, float high) {
    expect_gives(layer, {Tensor({2}, {-1, 2})}, {2}, {low, high});
  };
  expect_at_minus_one_and_two(Relu(), 0, 2);
  expect_at_minus_one_and_two(LeakyRelu(), -0.01F, 2);
  expect_at_minus_one_and_two(PRelu(filled({1}, 3)), -3, 2);
  expect_at_minus_one_and_two(Elu(2), -1.2642411F, 2);
  expect_at_minus_one_and_two(Selu(), -1.1113307F, 2.101402F);
  expect_at_minus_one_and_two(Celu(2), -0.7869387F, 2);
  expect_at_minus_one_and_two(Clip(-0.5F, 1), -0.5F, 1);
  expect_at_minus_one_and_two(Sigmoid(), 0.2689414F, 0.8807971F);
  expect_at_minus_one_and_two(HardSigmoid(), 0.3F, 0.9F);
  expect_at_minus_one_and_two(HardSwish(), -1 / 3.0F, 5 / 3.0F);
  expect_at_minus_one_and_two(SiLU(), -0.2689414F, 1.7615942F);
  expect_at_minus_one_and_two(Gelu(), -0.1586553F, 1.9544997F);
  expect_at_minus_one_and_two(Gelu().set("approximate", "tanh"), -0.158808F, 1.9545977F);
  expect_at_minus_one_and_two(Mish(), -0.3034015F, 1.943959F);
  expect_at_minus_one_and_two(Tanh(), -0.7615942F, 0.9640276F);
  expect_at_minus_one_and_two(Softplus(), 0.3132617F, 2.126928F);
  expect_at_minus_one_and_two(Softsign(), -0.5F, 2 / 3.0F);
  expect_at_minus_one_and_two(ThresholdedRelu(2), 0, 0);
  expect_at_minus_one_and_two(Erf(), -0.8427008F, 0.9953223F);
}

TEST(Reference, Arithmetic) {
  const std::vector<Tensor> pair{Tensor({2, 1}, {-2, 3}), Tensor({2}, {3, 2})};
  expect_gives(Sub(), pair, {2, 2}, {-5, -4, 0, 1});
  expect_gives(Div(), pair, {2, 2}, {-2 / 3.0F, -1, 1, 1.5F});
  expect_gives(Pow(), pair, {2, 2}, {-8, 4, 27, 9});
  expect_gives(Mean(), pair, {2, 2}, {0.5F, 0, 3, 2.5F});
  expect_gives(GreaterOrEqual(), pair, {2, 2}, {0, 0, 1, 1});
  expect_gives(Where(), {Tensor({2}, {1, 0}).cast(DataType::boolean), pair[0], pair[1]}, {2, 2}, {-2, 2, 3, 2});
  expect_gives(Round(), {Tensor({4}, {-1.5F, 0.5F, 1.5F, 2.5F})}, {4}, {-2, 0, 2, 2});
  expect_gives(Div(), {Tensor::from_integers({2}, {-7, 7}), Tensor::from_integers({}, {2})}, {2}, {-3, 3});
}

TEST(Reference, Movement) {
  const Tensor x = ramp({2, 3});
  expect_gives(Transpose({1, 0}), {x}, {3, 2}, {0, 3, 1, 4, 2, 5});
  expect_gives(Slice(1, -1, -9, -2), {x}, {2, 2}, {2, 0, 5, 3});
  expect_gives(Gather(1, Tensor::from_integers({2}, {-1, 0})), {x}, {2, 2}, {2, 0, 5, 3});
  expect_gives(Concat(1), {x, filled({2, 1}, 9)}, {2, 4}, {0, 1, 2, 9, 3, 4, 5, 9});
  expect_gives(Pad({2, 1}).operand(2, filled({}, 9)), {ramp({3})}, {6}, {9, 9, 0, 1, 2, 9});
  expect_gives(Pad({2, 1}).set("mode", "reflect"), {ramp({3})}, {6}, {2, 1, 0, 1, 2, 1});
  expect_gives(Pad({2, 1}).set("mode", "edge"), {ramp({3})}, {6}, {0, 0, 0, 1, 2, 2});
  expect_gives(Tile({2}), {ramp({2})}, {4}, {0, 1, 0, 1});
  expect_gives(Expand({1, 2}), {ramp({2, 1})}, {2, 2}, {0, 0, 1, 1});
  expect_gives(DepthToSpace(2), {ramp({1, 8, 1, 1})}, {1, 2, 2, 2}, {0, 2, 4, 6, 1, 3, 5, 7});
  expect_gives(DepthToSpace(2).set("mode", "CRD"), {ramp({1, 8, 1, 1})}, {1, 2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7});
  expect_gives(SpaceToDepth(2), {ramp({1, 2, 2, 2})}, {1, 8, 1, 1}, {0, 4, 1, 5, 2, 6, 3, 7});
}

TEST(Reference, Sampling) {
  const Tensor x({1, 1, 1, 2}, {4, 8});
  expect_gives(Upsample(2), {x}, {1, 1, 2, 4}, {4, 4, 8, 8, 4, 4, 8, 8});
  expect_gives(Resize(1, 4), {x}, {1, 1, 1, 4}, {4, 5, 7, 8});
  // Halfway between pixels, the cubic's weights are -3/32, 19/32, 19/32 and -3/32.
  expect_gives(Resize(1, 1, Interpolation::cubic), {Tensor({1, 1, 1, 4}, {32, 64, 0, 0})}, {1, 1, 1, 1}, {35});

  const Tensor grid({1, 1, 3, 2}, {-1, 0, 0, 0, 1, 0});
  expect_gives(GridSample(), {x, grid}, {1, 1, 1, 3}, {2, 6, 4});
  expect_gives(GridSample().set("align_corners", 1), {x, grid}, {1, 1, 1, 3}, {4, 6, 8});
  expect_gives(GridSample().set("padding_mode", "border"), {x, grid}, {1, 1, 1, 3}, {4, 6, 8});
}

TEST(Reference, WrongShapesAreRefusedByName) {
  const Shape picture{1, 3, 4, 4};
  for (const Layer& layer : std::vector<Layer>{Conv(ramp({2, 4, 1, 1})),
                                               Conv(ramp({2, 3, 1, 1}), ramp({3})),
                                               Conv(ramp({2, 3, 5, 5})),
                                               Conv(ramp({2, 3, 1, 1})).stride(0),
                                               ConvTranspose(ramp({2, 3, 1, 1})),
                                               Gemm(ramp({4, 4})),
                                               MaxPool(0),
                                               MatMul().operand(1, ramp({5, 2})),
                                               Add().operand(1, ramp({3})),
                                               Reshape({5, -1}),
                                               Transpose({0, 1, 1, 2}),
                                               Squeeze({1}),
                                               Softmax(4),
                                               Split(1, {1, 1}),
                                               Slice(1, 0, 2, 0),
                                               Gather(1, Tensor::from_integers({1}, {3})),
                                               DepthToSpace(2),
                                               SpaceToDepth(3),
                                               Pad({1, 1}),
                                               Concat(1).operand(1, ramp({1, 1, 4, 5})),
                                               InstanceNormalization(ramp({2}), ramp({2})),
                                               GroupNormalization(2, ramp({3}), ramp({3}))}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"culprit"}, [&] {
      reference(Layer(layer).named("culprit"), {ramp(picture)});
    })) << graph::Access::data(layer).op;
  }
}

TEST(Reference, ExtremesOfNothingAreTheEndsOfTheType) {
  const auto ends = [](DataType type) {
    const Tensor nothing = Tensor({0}, {}).cast(type);
    return std::pair(reference(ReduceMax(), {nothing}).cast(DataType::int64).integers()[0],
                     reference(ReduceMin(), {nothing}).cast(DataType::int64).integers()[0]);
  };
  using Ends = std::pair<std::int64_t, std::int64_t>;
  EXPECT_EQ(ends(DataType::boolean), Ends(0, 1));
  EXPECT_EQ(ends(DataType::int8), Ends(-128, 127));
  EXPECT_EQ(ends(DataType::uint16), Ends(0, 65535));
  EXPECT_EQ(ends(DataType::uint64), Ends(0, -1));
  EXPECT_EQ(ends(DataType::int64), Ends(INT64_MIN, INT64_MAX));
}

}  // namespace
}  // namespace texelnet::test
