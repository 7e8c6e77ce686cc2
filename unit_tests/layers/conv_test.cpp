#include <cmath>

#include "support/support.hpp"

namespace texelnet::test {
namespace {

Conv random_conv(Shape shape) {
  const float bound = 1 / std::sqrt(static_cast<float>(std::max<std::int64_t>(shape[1], 1)));
  return Conv(random_tensor(shape, -bound, bound, 2), random_tensor({shape[0]}, -1, 1, 3));
}

struct ConvVariant {
  const char* block;
  const char* weights;
  const char* renderer;
};

class ConvVariants : public testing::TestWithParam<ConvVariant> {};

// The second convolution reads what the first stores, through a pending activation, and adds a residual.
TEST_P(ConvVariants, MatchReference) {
  const ConvVariant variant = GetParam();
  Network network;
  const Value x = network.input("x", {2, 5, 7, 11}).then(random_conv({13, 5, 1, 1})).then(Relu());
  network.output("y", x + x.then(random_conv({13, 13, 2, 3}).pad({1, 0, 0, 2})));
  Options options = fp16_options();
  options.hint("conv.block", variant.block)
      .hint("conv.weights", variant.weights)
      .hint("device.renderer", variant.renderer);
  const std::string report = Engine(network, context(), options).report();
  EXPECT_NE(report.find(std::string(variant.block) + " " + variant.weights), std::string::npos) << report;
  expect_matches_reference_in(modes_of(variant.renderer, options), network, {random_tensor({2, 5, 7, 11})});
}

INSTANTIATE_TEST_SUITE_P(
    , ConvVariants,
    testing::Values(ConvVariant{"1x1", "texture", "llvmpipe"}, ConvVariant{"2x3", "texture", "SwiftShader"},
                    ConvVariant{"3x2", "uniform", "llvmpipe"}, ConvVariant{"4x1", "uniform", "llvmpipe"},
                    ConvVariant{"2x8", "texture", "llvmpipe"}, ConvVariant{"1x16", "uniform", "llvmpipe"},
                    ConvVariant{"2x2", "texture", "Adreno"}, ConvVariant{"1x2", "uniform", "Mali"},
                    ConvVariant{"1x4", "uniform", "V3D"}, ConvVariant{"2x4", "uniform", "Adreno"}),
    [](const auto& test) {
      return std::string(test.param.block) + "_" + test.param.weights + "_" + test.param.renderer;
    });

std::string report_of(const Network& network, const Options& options) {
  return Engine(network, context(), options).report();
}

// Which columns need a mask depends on the width, and on how the layer before stores its pixels.
TEST(Conv, MasksThePaddingAtEveryWidth) {
  for (const std::int64_t width : {1, 4, 5, 6, 7}) {
    Network network;
    const Value x = network.input("x", {1, 4, 3, width}).then(random_conv({8, 4, 1, 1}));
    network.output("plain", x.then(random_conv({4, 8, 3, 3}).pad(1)));
    network.output("uneven", x.then(random_conv({8, 1, 1, 3}).groups(8).stride(2).pad({0, 0, 0, 2})));
    const Options options = Options().hint("conv.block", "1x4").hint("conv.taps", "3");
    expect_matches_reference_in(modes_of("Adreno", options), network, {random_tensor({1, 4, 3, width})});
  }
}

TEST(Conv, HasAWinogradVariant) {
  Network network;
  const Value x = network.input("x", {2, 13, 5, 7});
  network.output("square", x.then(random_conv({6, 13, 3, 3}).pad(1)).then(Relu()));
  network.output("wide", x.then(random_conv({5, 13, 2, 9}).pad({0, 5, 1, 2})));
  const Options options = Options().hint("conv.winograd", "1");
  for (const char* renderer : {"llvmpipe", "Mali-G57", "Adreno"}) {
    EXPECT_NE(report_of(network, Options(options).hint("device.renderer", renderer)).find("Winograd"),
              std::string::npos);
  }
  expect_matches_reference(network, options);
}

TEST(Conv, DrawsSeveralTilesFromOneUniformBlock) {
  const Tensor input = random_tensor({2, 250, 3, 5});
  const Network network = network_of(random_conv({90, 250, 1, 1}), {input});
  const Options options = Options().hint("conv.weights", "uniform").hint("conv.block", "1x4");
  EXPECT_NE(report_of(network, Options(options).hint("device.renderer", "Mali-G57")).find(" tiles a draw"),
            std::string::npos);
  for (const char* renderer : {"Mali-G57", "V3D"})
    expect_matches_reference_in(modes_of(renderer, options), network, {input});
}

TEST(Conv, ReadsAConcatenationInParts) {
  Network network;
  const Value x = network.input("x", {2, 8, 3, 5});
  const Value joined =
      x.then(random_conv({16, 8, 1, 1})).then(Relu()).then(Concat(), {x, x.then(random_conv({5, 8, 1, 1}))});
  network.output("pointwise", joined.then(random_conv({6, 29, 1, 1})));
  network.output("window", joined.then(random_conv({6, 29, 3, 3}).pad(1)));
  EXPECT_EQ(report_of(network, {}).find("\"op\":\"Concat\",\"shape\":[2,29,3,5],\"storage\""), std::string::npos);
  expect_matches_reference(network);
}

TEST(Conv, TakesOverOnlyAPaddingWithZeros) {
  Network network;
  const Value x = network.input("x", {1, 8, 4, 5});
  int count = 0;
  for (const Layer& pad : std::vector<Layer>{Pad({0, 0, 0, 2, 0, 0, 3, 1}), Pad({0, 0, 1, 1, 0, 0, -1, 1}),
                                             Pad({0, 0, 1, 1, 0, 0, 1, 1}).operand(2, Tensor({}, {2.0F}))}) {
    network.output(std::to_string(count++), x.then(pad).then(random_conv({3, 8, 3, 3}).stride(2).pad(1)));
  }
  network.output("channels", x.then(Pad({0, 4, 0, 0, 0, 3, 0, 0})).then(random_conv({3, 15, 1, 1})));
  expect_matches_reference(network);
}

TEST(Conv, InFp16ArithmeticIsNearlyRight) {
  Network network;
  const Value x = network.input("x", {1, 24, 5, 7});
  network.output("window", x.then(random_conv({13, 24, 3, 3}).pad(1)));
  network.output("pointwise", x.then(random_conv({9, 24, 1, 1})).then(Relu()).then(random_conv({5, 9, 1, 1})));
  // Whatever the storage, the tolerance is then fp16's.
  expect_matches_reference(network, Options().arithmetic(Precision::fp16).hint("conv.arithmetic", "fp16"),
                           {.fp32 = Tolerance().fp16});
}

// 2049 is the first whole number that fp16 lacks.
TEST(Conv, InFp16ArithmeticReallyHas16Bits) {
  if (context().report().find("\"gles\"") == std::string::npos) GTEST_SKIP() << "desktop OpenGL ignores mediump";
  const Tensor input({1, 2, 1, 1}, {2048, 1});
  const Network network = network_of(Conv(filled({1, 2, 1, 1}, 1), Tensor({1}, {-2048.0F})), {input});
  for (const char* renderer : {"llvmpipe", "Mali-G57", "Adreno"}) {
    const Options options = Options().hint("device.renderer", renderer).hint("conv.arithmetic", "fp16");
    EXPECT_EQ(Engine(network, context(), options).run({input})[0].floats()[0], 1);
    EXPECT_EQ(Engine(network, context(), Options(options).arithmetic(Precision::fp16)).run({input})[0].floats()[0], 0);
  }
}

TEST(Conv, TakesAnyWindow) {
  expect_matches_reference(random_conv({6, 3, 5, 2}).stride({2, 3}).dilation({1, 2}).pad({0, 3, 4, 1}), {1, 3, 9, 8});
  expect_matches_reference(random_conv({3, 9, 11}).pad(5), {2, 9, 6});
}

TEST(Conv, TakesGroups) { expect_matches_reference(random_conv({15, 7, 1, 1}).groups(3), {1, 21, 3, 2}); }

TEST(Conv, HasADepthwiseKernel) {
  expect_matches_reference(random_conv({13, 1, 3, 3}).groups(13).stride(2).pad(1), {2, 13, 7, 5});
  expect_matches_reference(random_conv({6, 1, 1, 2}).groups(3).dilation(2), {1, 3, 2, 5});
}

TEST(Conv, ReadsAnUpsamplingInPhases) {
  Network network;
  const Value x = network.input("x", {1, 5, 3, 4});
  network.output("even", x.then(Upsample(2)).then(random_conv({6, 5, 3, 3}).pad(1)));
  network.output("odd", x.then(Upsample(3)).then(random_conv({3, 5, 2, 5}).pad({0, 2, 1, 0})));
  expect_matches_reference(network);
}

TEST(Conv, KeepsWeightsOutsideFp16Range) {
  expect_matches_reference_on(Conv(Tensor({1, 2, 1, 1}, {3e-8F, 1e-8F})), {filled({1, 2, 1, 1}, 32768)});
  expect_matches_reference_on(Conv(Tensor({1, 2, 1, 1}, {3e6F, 1e6F})), {filled({1, 2, 1, 1}, 0x1p-10F)});
}

TEST(Conv, TakesFp16Weights) {
  const Tensor weights = random_tensor({6, 5, 3, 3}).cast(DataType::float16);
  expect_matches_reference(Conv(weights).pad(1), {1, 5, 4, 3});
}

TEST(Conv, TakesItsSettersInAnyOrder) {
  const Tensor input = random_tensor({1, 6, 7, 8});
  const Conv conv = random_conv({4, 3, 3, 2});
  const Tensor expected = reference(Conv(conv).pad(1).stride({2, 1}).dilation(2).groups(2), {input});
  EXPECT_TRUE(
      is_close(reference(Conv(conv).named("a").pad(1).stride({2, 1}).dilation(2).groups(2), {input}), expected, 0));
  EXPECT_EQ(reference(MaxPool(2).set("ceil_mode", 1).stride(2), {input}).shape(), (Shape{1, 6, 4, 4}));
  EXPECT_EQ(reference(Gemm(ramp({5, 3})).named("b").transposed(), {ramp({2, 3})}).shape(), (Shape{2, 5}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"Relu", "pad()"}, [] { Relu().named("c").pad(1); }));

  // Programs that deduce the type of a named layer rely on its being Layer.
  static_assert(std::is_same_v<decltype(Conv(conv).named("a")), Layer&>);
}

TEST(Conv, SumsMoreStepsThanALoopMayTake) {
  const Conv conv(filled({1, 140000, 1, 1}, 0x1p-10F));
  const Tensor sum =
      Engine(network_of(conv, {filled({1, 140000, 1, 1}, 1)}), context(), Options().precision(Precision::fp32))
          .run({filled({1, 140000, 1, 1}, 1)})[0];
  EXPECT_EQ(sum.floats()[0], 140000 * 0x1p-10F);
}

TEST(Conv, SumsAWindowWhoseOuterLoopWouldTakeTooManyTurns) {
  const Tensor ones = filled({1, 8, 16384, 1}, 1);
  const Tensor sum = Engine(network_of(Conv(ones), {ones}), context(),
                            Options().precision(Precision::fp32).hint("device.renderer", "Adreno"))
                         .run({ones})[0];
  EXPECT_EQ(sum.floats()[0], 8 * 16384);
}

}  // namespace
}  // namespace texelnet::test
