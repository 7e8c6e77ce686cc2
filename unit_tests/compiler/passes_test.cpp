// How a network is cut into passes and programs. Each saving is counted, and its result compared with the reference.

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/pruning.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// Several layers round one after the other.
constexpr Tolerance of_a_few_layers{5e-5, 1.5e-2};

Options for_phone(const char* renderer = "Mali-G57") { return Options().hint("device.renderer", renderer); }

nlohmann::json plan_of(const Network& network, const Options& options = for_phone()) {
  return report_of(Engine(network, context(), options));
}

std::size_t passes_of(const Network& network, const Options& options = for_phone()) {
  return plan_of(network, options).at("passes").size();
}

Conv filter(Index outputs, Index inputs, Index side, unsigned seed = 1) {
  const float bound = 1.7F / std::sqrt(static_cast<float>(inputs * side * side));
  return Conv(random_tensor({outputs, inputs, side, side}, -bound, bound, seed),
              random_tensor({outputs}, -1, 1, seed + 1))
      .pad(static_cast<int>(side / 2));
}

// No smaller form holds these weights, as is usual for trained ones.
Tensor full_weights(const Shape& shape) {
  std::vector<float> values = values_of(random_tensor(shape));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= 0.2F + 1e-4F * static_cast<float>(i % 101);
  return {shape, values};
}

template <class Body>
Network network_from(const Shape& shape, const Body& body) {
  Network network;
  network.output("y", body(network.input("x", shape)));
  return network;
}

Network one_layer(const Shape& shape, const Layer& layer) {
  return network_from(shape, [&](const Value& x) { return x.then(layer); });
}

TEST(WinogradInPasses, MatchesReference) {
  const Options hinted = Options().hint("conv.passes", "3");
  const Conv plain(full_weights({13, 8, 3, 3}), random_tensor({13}));
  const Conv tall(full_weights({8, 12, 3, 1}));
  for (const Network& network : {one_layer({2, 8, 7, 5}, Conv(plain).pad(1)), one_layer({1, 8, 10, 9}, plain),
                                 one_layer({1, 12, 1, 6}, Conv(tall).set("pads", Integers{2, 0, 1, 0}))}) {
    EXPECT_EQ(passes_of(network, hinted), 3);
    expect_matches_reference(network, hinted, of_a_few_layers);
  }
}

TEST(WinogradInPasses, IsChosenForManyChannelsAndNeverForWholeWeights) {
  const Shape shape{1, 64, 56, 56};
  EXPECT_EQ(passes_of(one_layer(shape, Conv(full_weights({64, 64, 3, 3})).pad(1)), for_phone("Mali-G52")), 3);
  EXPECT_EQ(passes_of(one_layer(shape, Conv(filled({64, 64, 3, 3}, 3)).pad(1)), for_phone("Mali-G52")), 1);
}

TEST(SplitSums, MatchReference) {
  const Options hinted = Options().hint("conv.passes", "2");
  for (const Network& network :
       {one_layer({2, 16, 3, 5}, filter(13, 16, 3)), one_layer({1, 64}, MatMul().operand(1, full_weights({64, 10})))}) {
    EXPECT_EQ(passes_of(network, hinted), 2);
    expect_matches_reference(network, hinted);
  }
}

TEST(SplitSums, GiveOneTokenAThousandThreads) {
  const Network products = network_from({1, 1536}, [](Value x) {
    const Layer down = MatMul().operand(1, full_weights({1536, 576}));
    const Layer up = MatMul().operand(1, full_weights({576, 1536}));
    for (int layer = 0; layer < 4; ++layer) x = x.then(down).then(up);
    return x;
  });
  EXPECT_GE(plan_of(products, for_phone().precision(Precision::fp16)).at("passes")[0].at("fragments"), 1000);
}

TEST(Passes, ServeOpenSizesWithOneBuild) {
  const Network network = one_layer({1, 8, any_size, any_size}, Conv(full_weights({8, 8, 3, 3})).pad(1));
  for (const char* passes : {"2", "3"}) {
    Engine engine(network, context(), for_phone().hint("conv.passes", passes).hint("debug.poison", "1"));
    for (const Shape& shape : {Shape{1, 8, 9, 6}, {1, 8, 2, 11}, {1, 8, 16, 3}}) {
      const Tensor input = random_tensor(shape);
      EXPECT_TRUE(is_close(engine.run({input})[0], reference(network, {input})[0], of_a_few_layers.fp32));
    }
    EXPECT_EQ(builds_of(engine), 1);
  }
}

void expect_absorbs(const Network& network, std::size_t apart, std::size_t together) {
  EXPECT_EQ(passes_of(network, for_phone("Adreno (TM) 630").hint("passes.absorb", "0")), apart);
  EXPECT_EQ(passes_of(network, for_phone("Adreno (TM) 630")), together);
  expect_matches_reference(network, Options(), of_a_few_layers);
}

TEST(Absorption, RunsASmallSqueezeAndExciteInTwoPasses) {
  const auto block = [](const Value& x) {
    const Value hidden = x.then(GlobalAveragePool()).then(filter(5, 13, 1)).then(Relu());
    return (x * hidden.then(filter(13, 5, 1)).then(Sigmoid())).then(filter(8, 13, 1));
  };
  const Network network = network_from({1, 13, 12, 12}, block);
  EXPECT_EQ(passes_of(network, for_phone().hint("passes.absorb", "0")), 5);
  EXPECT_LE(passes_of(network), 3);  // With the convolution after it.
  expect_matches_reference(network, Options(), of_a_few_layers);
}

TEST(Absorption, RunsADepthwiseConvolutionInsideAPointwiseOne) {
  const auto pair = [](const Value& x) {
    return x.then(filter(10, 1, 3).groups(10)).then(Relu()).then(filter(7, 10, 1));
  };
  expect_absorbs(network_from({2, 10, 7, 5}, pair), 2, 1);
}

TEST(Absorption, RunsAPoolOrAResizeAtTheEndOfAConvolution) {
  expect_absorbs(
      network_from({1, 6, 8, 6},
                   [](const Value& x) { return x.then(MaxPool(2).stride(2)) + x.then(filter(6, 6, 3).stride(2)); }),
      2, 1);
  const Layer linear = Resize(9, 11).set("mode", "linear");
  expect_absorbs(network_from({1, 6, 4, 5}, [&](const Value& x) { return x.then(linear).then(filter(5, 6, 1)); }), 2,
                 1);
}

TEST(Absorption, LeavesLargeLayersApart) {
  const auto pair = [](const Value& x) { return x.then(filter(128, 1, 3).groups(128)).then(filter(128, 128, 1)); };
  EXPECT_EQ(passes_of(network_from({1, 128, 28, 28}, pair)), 2);
}

TEST(Statistics, TakeOnePassBeforeTheResult) {
  const Layer layer_norm = Layer("LayerNormalization").operand(1, random_tensor({768}));
  EXPECT_EQ(passes_of(one_layer({1, 9, 768}, layer_norm)), 2);
  EXPECT_EQ(passes_of(one_layer({1, 1000}, Softmax(1))), 2);
  EXPECT_EQ(passes_of(one_layer({1, 3, 9, 700}, Softmax(3))), 2);
}

TEST(Statistics, OfALargePictureTakeAPassForEachAxis) {
  const Layer norm = Layer("InstanceNormalization").operand(1, random_tensor({5})).operand(2, random_tensor({5}));
  EXPECT_EQ(passes_of(one_layer({1, 5, 70, 50}, norm)), 3);
  expect_matches_reference(norm, {1, 5, 70, 50});
}

TEST(Statistics, OfASoftmaxSurviveARowThatStartsMasked) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Tensor scores({1, 1, 6}, {-infinity, -infinity, -30000, 2, -infinity, 1});
  expect_matches_reference_on(Softmax(2), {scores});
}

TEST(Siblings, WithOneActivationShareAPass) {
  const auto both = [](const Layer& second_activation) {
    return network_from({1, 6, 40, 40}, [&](const Value& x) {
      const Value first = x.then(filter(8, 6, 3, 3)).then(SiLU());
      const Value second = x.then(filter(5, 6, 3, 5)).then(second_activation);
      return first.then(filter(5, 8, 3)).then(Concat(), {second}).then(filter(4, 10, 3));
    });
  };
  EXPECT_EQ(passes_of(both(SiLU())) + 1, passes_of(both(Tanh())));
  expect_matches_reference(both(SiLU()), Options(), of_a_few_layers);
}

TEST(Siblings, ThatAreProductsShareAPass) {
  const Network network = network_from({1, 9, 16}, [](const Value& x) {
    const auto projected = [&](unsigned seed) {
      return x.then(MatMul().operand(1, random_tensor({16, 8}, -0.4F, 0.4F, seed)));
    };
    return projected(1).then(MatMul(), {projected(2).then(Transpose({0, 2, 1}))});
  });
  const nlohmann::json passes = plan_of(network).at("passes");
  const auto has_weights = [](const nlohmann::json& pass) { return pass.at("flops") >= 2 * 9 * 16 * 8; };
  EXPECT_EQ(std::count_if(passes.begin(), passes.end(), has_weights), 1);
  expect_matches_reference(network, Options(), of_a_few_layers);
}

// As ShuffleNetV2 has them.
Value shuffled_unit(const Value& x, Index channels, unsigned seed) {
  const Index half = channels / 2;
  const Value changed = x.then(Slice(1, half, channels)).then(filter(half, half, 1, seed)).then(Relu());
  const Value joined = x.then(Slice(1, 0, half)).then(Concat(), {changed});
  return joined.then(Reshape({1, 2, half, 40, 30}))
      .then(Transpose({0, 2, 1, 3, 4}))
      .then(Reshape({1, channels, 40, 30}));
}

TEST(ChannelMoves, FoldIntoTheWeights) {
  const auto units = [](Index channels, unsigned count) {
    return network_from({1, channels, 40, 30}, [=](Value x) {
      for (unsigned unit = 0; unit < count; ++unit) x = shuffled_unit(x, channels, unit);
      return x.then(filter(6, channels, 1));
    });
  };
  EXPECT_EQ(passes_of(units(26, 2), for_phone().hint("passes.absorb", "0")), 3);
  expect_matches_reference(units(26, 2), Options(), of_a_few_layers);
  expect_matches_reference_in(default_modes(), units(116, 6), {random_tensor({1, 116, 40, 30})}, of_a_few_layers);
}

TEST(Programs, AreSharedByLayersThatDifferInTheirActivations) {
  const Network network = network_from({1, 8, 9, 8}, [](Value x) {
    for (const Layer& activation : std::vector<Layer>{Relu(), Sigmoid(), Tanh(), SiLU()})
      x = x.then(filter(8, 8, 3)).then(activation);
    return x;
  });
  EXPECT_LE(plan_of(network).at("totals").at("programs"), 2);  // The first reads another layout.
  expect_matches_reference(network, Options(), of_a_few_layers);
}

TEST(Programs, KeepOnlyTheFunctionsThatAreCalled) {
  const std::string used =
      "uniform int size;\nint inner(int x) { return x; }\nint outer(int x) {\nif (x > 0) {\nreturn "
      "inner(x);\n}\nreturn 0;\n}\n";
  const std::string unused = "int helper(int x) { return inner(x); }\nint out_er() {\nreturn helper(1);\n}\n";
  const std::string main = "layout(std140) uniform Table { vec4 table[4]; };\nvoid main() {\nouter(size);\n}\n";
  EXPECT_EQ(compiler::without_unused_functions(used + unused + main), used + main);
}

TEST(HalfArithmetic, IsUsedOnlyWhereItGains) {
  const Network network = one_layer({1, 64, 56, 56}, filter(64, 64, 1));
  const auto uses_it = [&](const char* renderer) {
    const Options options = for_phone(renderer).precision(Precision::fp16).arithmetic(Precision::fp16);
    return plan_of(network, options).at("passes").dump().find("fp16 arithmetic") != std::string::npos;
  };
  EXPECT_TRUE(uses_it("Mali-G52"));
  EXPECT_FALSE(uses_it("Adreno (TM) 630"));
}

}  // namespace
}  // namespace texelnet::test
