#include <limits>
#include <regex>
#include <set>

#include "networks/stylenet.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

Network bundled_stylenet() {
  return networks::stylenet(load_safetensors(TEXELNET_SOURCE_DIR "/data/styles/stylenet9.safetensors"), 512, 512);
}

TEST(Defaults, HardwareKeepsWithinItsTileMemoryAndPacksNothing) {
  for (const auto& [renderer, bits] :
       {std::pair{"Mali-G31", 128}, {"Mali-G78", 256}, {"Adreno (TM) 640", 512}, {"Unheard-of GPU", 256}}) {
    const auto plan = plan_for(bundled_stylenet(), renderer);
    for (const compiler::Task& task : plan->schedule.tasks) {
      const ir::Packing& layout = task.packing;
      EXPECT_EQ(layout.storage, task.variant.partial_sums() > 1 ? Storage::single : Storage::half) << renderer;
      EXPECT_NE(task.variant.weight_storage, Storage::half_pairs) << renderer;
      EXPECT_LE(layout.targets() * texel_bits(layout.storage), bits) << renderer;
    }
  }
}

TEST(Defaults, EachMaliHasItsFamily) {
  for (const char* name : {"Mali-T860", "Mali-G31 (Panfrost)", "Mali-G71", "Mali"})
    EXPECT_EQ(family_of(name), Family::mali_early) << name;
  for (const char* name : {"Mali-G52 r1", "ANGLE (ARM, Mali-G76 MC4)"})
    EXPECT_EQ(family_of(name), Family::mali_bifrost) << name;
  for (const char* name : {"Mali-G57", "Mali-G310", "Mali-G710", "Mali-G720-Immortalis", "Immortalis-G925"})
    EXPECT_EQ(family_of(name), Family::mali_valhall) << name;
}

TEST(Defaults, EachNameThatABrowserGivesHasItsFamily) {
  for (const auto& [name, family] : std::vector<std::pair<const char*, Family>>{
           {"Mali-G51, or similar", Family::mali_bifrost},
           {"Mali-T628, or similar", Family::mali_valhall},
           {"Mali-T760, or similar", Family::mali_valhall},
           {"Mali-T880, or similar", Family::mali_valhall},
           {"Mali-400 MP, or similar", Family::mali_valhall},
           {"Adreno (TM) 650, or similar", Family::adreno},
           {"ANGLE (freedreno, FD618, OpenGL ES 3.2)", Family::adreno},
           {"ANGLE (Qualcomm, Vulkan 1.3.128 (Adreno (TM) 740 (0x43050A01)), Qualcomm)", Family::adreno},
           {"Apple GPU", Family::apple},
           {"Apple M1, or similar", Family::apple_m},
           {"ANGLE (Apple, ANGLE Metal Renderer: Apple M3 Pro, Unspecified Version)", Family::apple_m},
           {"ANGLE (Intel, ANGLE Metal Renderer: Intel(R) UHD Graphics 630, Unspecified Version)", Family::desktop},
           {"ANGLE (NVIDIA, NVIDIA GeForce RTX 3060 (0x00002503) Direct3D11 vs_5_0 ps_5_0, D3D11)", Family::desktop},
           {"Radeon R9 200 Series, or similar", Family::desktop},
           {"ANGLE (Mesa, llvmpipe (LLVM 15.0.6 256 bits), OpenGL ES 3.2)", Family::llvmpipe},
           {"Generic Renderer", Family::other}}) {
    EXPECT_EQ(family_of(name), family) << name;
    EXPECT_FALSE(DeviceProfile(name).invalidates()) << name;
  }
  EXPECT_FALSE(DeviceProfile("FD420").invalidates());
  EXPECT_TRUE(DeviceProfile("FD618").invalidates());
}

TEST(Defaults, AppleAndDesktopGpusTakeFewDraws) {
  const auto draws_in_pass = [](const char* renderer) {
    const auto plan = plan_for(bundled_stylenet(), renderer);
    return static_cast<double>(count_draws(*plan)) / static_cast<double>(plan->plan.passes.size());
  };
  for (const char* renderer : {"Apple GPU", "Apple M2", "NVIDIA GeForce GTX 980"}) {
    EXPECT_LT(draws_in_pass(renderer), draws_in_pass("Unheard-of GPU") * 2 / 3) << renderer;
  }
}

TEST(Defaults, NoJobComesNearAWatchdog) {
  const Network full_hd =
      networks::stylenet(load_safetensors(TEXELNET_SOURCE_DIR "/data/styles/stylenet9.safetensors"), 1080, 1920);
  // A fifth of a second, at the peak rate of the slowest GPU that has such a name.
  for (const auto& [renderer, most_flops] :
       {std::pair{"Mali-G31", 2e9}, {"Mali-G51, or similar", 2e9}, {"V3D 4.2", 5e9}, {"Apple GPU", 3e10}}) {
    double job = 0;
    const auto plan = plan_for(full_hd, renderer);
    const std::vector<plan::BoundPass> passes = bound_passes(*plan);
    for (std::size_t i = 0; i < passes.size(); ++i) {
      const plan::BoundPass& pass = passes[i];
      const auto area = [](const plan::Draw& draw) { return 1.0 * draw.region.width * draw.region.height; };
      double whole = 0;
      for (const plan::Draw& draw : pass.draws) whole += area(draw);
      for (const plan::Draw& draw : pass.draws) {
        job = (draw.starts_job ? 0 : job) + static_cast<double>(plan->counts[i].flops.constant) * area(draw) / whole;
        ASSERT_LT(job, most_flops) << renderer;
      }
    }
  }
}

TEST(Defaults, AShaderThatMeetsAnInfinityAsksForExactMath) {
  const Tensor infinity({}, {std::numeric_limits<float>::infinity()});
  const Tensor mask = Tensor({1, 1, 2, 2}, {1, 0, 0, 0}).cast(DataType::boolean);
  const Network network = chain({1, 1, 2, 2}, [&](const Value& x) {
    const Value attended = x.then(Layer("Attention").operand(3, mask).set("is_causal", 1), {x, x});
    return attended.then(MaxPool(2).pad(1)).then(Layer("Less").operand(1, infinity));
  });
  const std::regex infinite_bits(R"((\w+)\((0x[7f]f800000|2139095040|4286578688)u\))");
  int found = 0;
  const auto plan = plan_for(network, "Apple GPU");
  for (const plan::Pass& pass : plan->plan.passes) {
    const std::string& source = plan->plan.programs[pass.program].fragment;
    for (std::sregex_iterator use(source.begin(), source.end(), infinite_bits), end; use != end; ++use) {
      if ((*use)[1] == "uvec4") continue;  // Those bits never become a float.
      EXPECT_EQ((*use)[1], "tn_not_finite");
      found += (*use)[2].str().starts_with("0x") ? 0 : 1;
    }
  }
  EXPECT_GE(found, 2);

  const auto softmax = plan_for(chain({1, 9}, [](const Value& x) { return x.then(Softmax(1)); }), "Apple GPU");
  EXPECT_NE(softmax->plan.programs[0].fragment.find("isinf"), std::string::npos);
}

TEST(Defaults, SoftwareRasterisersGetLargeBlocksOfPairs) {
  for (const char* renderer :
       {"llvmpipe (LLVM 15.0.6, 256 bits)", "ANGLE (Google, Vulkan 1.3.0 (SwiftShader Device))"}) {
    const auto plan = plan_for(bundled_stylenet(), renderer);
    EXPECT_EQ(plan->plan.passes[4].target.form.room.storage, Storage::half_pairs);
    EXPECT_GT(plan->plan.passes[4].target.form.room.targets(), 4);
    EXPECT_LE(plan->placement.drawn_bytes, plan->placement.peak_live_bytes * 13 / 10);
  }
}

TEST(Defaults, OnSwiftShaderOnlyAHeavyLayerGetsALargeBlock) {
  const auto block_size = [](Index side) {
    const Network network = chain({1, 96, side, side}, [](const Value& x) { return x.then(same_conv(96, 96, 1)); });
    return plan_for(network, "SwiftShader")->schedule.tasks[0].variant.block.vec4s();
  };
  EXPECT_LT(block_size(16), block_size(256));
}

TEST(Defaults, ASmallDeepMapIsOneDraw) {
  const auto plan = plan_for(chain({1, 256, 7, 7}, [](const Value& x) { return x.then(same_conv(512, 256, 1)); }));
  EXPECT_EQ(plan->schedule.tasks[0].variant.weights, ir::WeightSource::texture);
  EXPECT_LE(count_draws(*plan), 2);
}

TEST(Defaults, LayersThatDifferOnlyInSizeShareAProgram) {
  Settings settings;
  settings.hints = {{Hint::conv_block, "2x2"}, {Hint::conv_weights, "texture"}};
  const Network network = chain({1, 16, 32, 32}, [](const Value& x) {
    return x.then(same_conv(32, 16)).then(same_conv(24, 32)).then(same_conv(64, 24)).then(same_conv(8, 64));
  });
  const auto plan = plan_for(network, "Adreno", settings);
  EXPECT_LT(plan->plan.programs.size(), plan->plan.passes.size()) << "every layer has other sizes";
}

TEST(Defaults, ALayerTakesTheBlockOfTheOthersWhereThatCostsLittle) {
  const auto blocks = [](Index side, int smaller_layers) {
    const Network network = chain({1, 16, 2 * side, 2 * side}, [&](Value x) {
      x = x.then(same_conv(16, 16)).then(MaxPool(3).stride(2).pad(1));
      for (int i = 0; i < smaller_layers; ++i) x = x.then(same_conv(16, 16));
      return x;
    });
    const auto plan = plan_for(network, "Mali-G57");
    return std::pair(plan->schedule.tasks.front().variant.block, plan->schedule.tasks.back().variant.block);
  };
  int converts = 0;
  for (Index side = 2; side < 24; ++side) {
    const auto [first, others] = blocks(side, 5);
    converts += first == others && first != blocks(side, 0).first ? 1 : 0;
  }
  EXPECT_GT(converts, 0);
}

}  // namespace
}  // namespace texelnet::test
