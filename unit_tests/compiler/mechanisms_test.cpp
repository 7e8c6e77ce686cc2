// The three mechanisms, and the fusions, proved from the plans' counts.

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

const Shape feature_map{1, 16, 64, 64};

void expect_same_cost(const Network& with, const Network& without) {
  for (const char* renderer : {"Mali-G78", "llvmpipe"}) {
    const auto plan = plan_for(with, renderer);
    const auto plain = plan_for(without, renderer);
    EXPECT_EQ(plan->plan.passes.size(), plain->plan.passes.size()) << renderer;
    EXPECT_EQ(count_draws(*plan), count_draws(*plain)) << renderer;
    EXPECT_EQ(plan->placement.drawn_bytes, plain->placement.drawn_bytes) << renderer;
  }
}

Network two_convs_around(const std::vector<Layer>& between) {
  return chain(feature_map, [&](Value x) {
    x = x.then(same_conv(16, 16));
    for (const Layer& layer : between) x = x.then(layer);
    return x.then(same_conv(16, 16));
  });
}

TEST(Fusion, AnActivationRunsInTheNextFetch) {
  expect_same_cost(two_convs_around({Relu()}), two_convs_around({}));
  const Network after_long_sum = chain({1, 128, 128, 128}, [](const Value& x) {
    return x.then(same_conv(16, 128)).then(Relu()).then(same_conv(16, 16));
  });
  for (const auto& plan : {plan_for(two_convs_around({Relu()}), "llvmpipe"), plan_for(after_long_sum, "Adreno")}) {
    EXPECT_EQ(plan->schedule.tasks[0].fused.source, plan->schedule.tasks[0].fused.result);
    ASSERT_EQ(plan->schedule.tasks[1].fused.pending.size(), 1U);
    EXPECT_EQ(plan->lowered().node_of(*plan->schedule.tasks[1].fused.pending[0]).op, "Relu");
  }
  EXPECT_GT(count_draws(*plan_for(after_long_sum, "Adreno"), true), 0) << "which lets the sum before it blend";
}

TEST(Fusion, OnAGpuAnActivationRunsOnceWhereTheSumBeforeItIsOneDraw) {
  const auto plan = plan_for(two_convs_around({Relu(), Clip(0, 6)}), "Mali-G57");
  ASSERT_EQ(plan->plan.passes.size(), 2U);
  EXPECT_EQ(plan->lowered().node_of(plan->result(0)).op, "Clip");
  EXPECT_TRUE(plan->schedule.tasks[1].fused.pending.empty());
}

TEST(Fusion, ACostlyActivationRunsOnceOnStore) {
  expect_same_cost(two_convs_around({SiLU()}), two_convs_around({}));
  const auto plan = plan_for(two_convs_around({SiLU()}));
  EXPECT_EQ(plan->lowered().node_of(plan->result(0)).op, "SiLU");
}

TEST(Fusion, BatchNormFoldsIntoTheWeights) {
  const Tensor numbers = random_tensor({16}, 0.5F, 2);
  const Network normalised = two_convs_around({BatchNormalization(numbers, numbers, numbers, numbers), Relu()});
  expect_same_cost(normalised, two_convs_around({}));
  EXPECT_EQ(plan_for(normalised)->plan.textures.size(), plan_for(two_convs_around({}))->plan.textures.size());
}

TEST(Fusion, AResidualAddCostsNoPass) {
  const Network residual =
      chain(feature_map, [](const Value& x) { return x + x.then(same_conv(16, 16)).then(same_conv(16, 16)); });
  expect_same_cost(residual, two_convs_around({}));
}

TEST(Fusion, AnUpsampleBeforeAConvolutionIsNeverStored) {
  for (const Conv& conv : {same_conv(4, 32), same_conv(4, 32).dilation(2).pad(2)}) {
    const auto plan = plan_for(chain({1, 32, 32, 32}, [&](const Value& x) { return x.then(Upsample(2)).then(conv); }));
    EXPECT_LT(plan->placement.drawn_bytes, 32 * 64 * 64 * 2 / 3);
    for (const compiler::Task& task : plan->schedule.tasks)
      EXPECT_EQ(plan->lowered().node_of(*task.fused.result).op, "Conv");
  }
}

TEST(Fusion, PointwiseChainsAndDataMovesAreOnePass) {
  const auto passes = [](const auto& body) { return plan_for(chain(feature_map, body))->plan.passes.size(); };
  EXPECT_EQ(passes([](const Value& x) { return (x * x.then(Sigmoid()) + x).then(Exp()).then(Clip(0, 6)); }), 1U);
  EXPECT_EQ(passes([](const Value& x) {
              const Value shuffled = x.then(Reshape({1, 2, 8, 64, 64})).then(Transpose({0, 2, 1, 3, 4}));
              return shuffled.then(Reshape({1, 16, 64, 64})).then(DepthToSpace(2)).then(Slice(3, 1, 100, 2));
            }),
            1U);
}

TEST(Fusion, NoPassNeedsMoreThanSixteenTextures) {
  const Network network = chain({1, 4, 2, 2}, [](const Value& x) {
    Value sum = x;
    for (int i = 0; i < 40; ++i) sum = sum * x.then(MaxPool(1)) + x;
    return sum;
  });
  const auto plan = plan_for(network);
  for (const plan::Pass& pass : plan->plan.passes) EXPECT_LE(pass.arguments.textures.size(), 16U);
}

Network large_residual_block() {
  return chain({1, 128, 128, 128}, [](const Value& x) { return x + x.then(same_conv(128, 128)); });
}

TEST(Blending, ALongSumOnALargeMapAccumulatesUnaskedIn32Bits) {
  for (const char* renderer : {"Adreno (TM) 640", "Some GPU of the future"}) {
    const auto plan = plan_for(large_residual_block(), renderer);
    ASSERT_EQ(plan->plan.passes.size(), 1U);
    const plan::Pass& pass = plan->plan.passes[0];
    const std::int64_t parts = pass.sharing.partial_sums();
    EXPECT_GT(parts, 1) << renderer;
    EXPECT_EQ(count_draws(*plan, true), count_draws(*plan) / parts * (parts - 1));
    EXPECT_FALSE(bound_passes(*plan)[0].draws[0].blends);
    EXPECT_EQ(pass.target.form.room.storage, Storage::single);
    EXPECT_EQ(plan->placement.drawn_bytes, 128 * 128 * 128 * 4) << "there is no other buffer";
  }
}

TEST(Blending, IsLeftOutOnMaliAndWhereFloatsDoNotBlend) {
  EXPECT_EQ(count_draws(*plan_for(large_residual_block(), "Mali-G78"), true), 0);
  for (const Precision precision : {Precision::fp16, Precision::fp32}) {
    Settings settings;
    settings.precision = precision;
    settings.hints = {{Hint::device_blends_fp32, "0"}, {Hint::conv_weights, "uniform"}};
    EXPECT_EQ(count_draws(*plan_for(large_residual_block(), "Adreno (TM) 640", settings), true), 0);
  }
}

TEST(Blending, AddsTheBiasAndTheResidualOnce) {
  const Network network = chain(
      {2, 130, 3, 5}, [](const Value& x) { return x.then(Slice(1, 0, 8)).then(Relu()) + x.then(same_conv(8, 130)); });
  const Options options = Options().hint("conv.weights", "uniform").hint("conv.block", "2x1");
  const Engine on_adreno(network, context(), Options(options).hint("device.renderer", "Adreno"));
  EXPECT_EQ(on_adreno.report().find("\"blended_draws\":0"), std::string::npos);
  expect_matches_reference(network, options);
}

TEST(TextureReuse, ADeepChainNeedsTwoTextures) {
  const Network network = chain(feature_map, [](Value x) {
    for (int i = 0; i < 12; ++i) x = x.then(same_conv(16, 16)).then(Relu());
    return x;
  });
  for (const char* renderer : {"Mali-G78", "llvmpipe"}) {
    EXPECT_EQ(plan_for(network, renderer)->placement.drawn_bytes, 2 * 16 * 64 * 64 * 2) << renderer;
  }
}

TEST(TextureReuse, NoPassReadsTheTextureThatItDraws) {
  const Network network = chain(feature_map, [](Value x) {
    const Value skip = x.then(same_conv(16, 16));
    x = skip.then(MaxPool(2).stride(2)).then(same_conv(32, 16)).then(same_conv(16, 32)).then(Upsample(2));
    return x.then(Concat(), {skip}).then(same_conv(8, 32)).then(Softmax(1));
  });
  const auto plan = plan_for(network);
  std::int64_t unshared = 0;
  for (const plan::Pass& pass : plan->plan.passes) {
    const std::vector<int>& read = pass.arguments.textures;
    EXPECT_EQ(std::count(read.begin(), read.end(), pass.target.texture), 0);
    unshared += pass.target.form.room.tensor_bytes();
  }
  EXPECT_LT(plan->placement.drawn_bytes, unshared);
}

}  // namespace
}  // namespace texelnet::test
