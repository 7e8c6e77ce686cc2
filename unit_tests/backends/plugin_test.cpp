#include "backends/fake_plugin.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

const Tensor one_two({2}, {1, 2});

Engine negation_on(const std::string& backends, Options options = Options()) {
  return Engine(network_of(Neg(), {one_two}), options.backends(backends));
}

void expect_negates(Engine engine) { EXPECT_EQ(values_of(engine.run({one_two})[0]), (std::vector<float>{-1, -2})); }

TEST(Plugin, CanBeLinkedIn) {
  const texelnet_plugin& table = fake_plugin("linked");
  register_plugin(&table);
  register_plugin(&table);
  const std::vector<std::string> names = available_backends();
  EXPECT_EQ(std::count(names.begin(), names.end(), "linked"), 1);
  expect_negates(negation_on("linked"));
}

TEST(Plugin, OfTheFirstVersionOrALaterOneLoads) {
  // The table of version 1.0, which must never be updated.
  static struct {
    std::size_t size;
    std::int32_t major, minor;
    const char* name;
    decltype(texelnet_plugin::supports) supports;
    decltype(texelnet_plugin::compile) compile;
    decltype(texelnet_plugin::run) run;
    void (*destroy)(void*);
  } first;
  const texelnet_plugin& now = fake_plugin("later");
  first = {sizeof first, 1, 0, "first", now.supports, now.compile, now.run, now.destroy};
  register_plugin(reinterpret_cast<const texelnet_plugin*>(&first));
  expect_negates(negation_on("first"));

  static struct {
    texelnet_plugin table;
    char unknown_fields[256];
  } later{now, "nonsense"};
  later.table.size = sizeof later;
  later.table.minor = 99;
  register_plugin(&later.table);
  expect_negates(negation_on("later"));
}

TEST(Plugin, WithABadTableIsRefused) {
  const auto refused = [](ErrorCode code, const char* words, const std::function<void(texelnet_plugin&)>& spoil) {
    texelnet_plugin& table = fake_plugin("spoiled");
    spoil(table);
    return fails_with(code, {words}, [&] { register_plugin(&table); });
  };
  EXPECT_TRUE(refused(ErrorCode::unsupported, "built for version 2.", [](auto& table) { table.major = 2; }));
  EXPECT_TRUE(refused(ErrorCode::unsupported, "size of 0", [](auto& table) { table.size = 0; }));
  EXPECT_TRUE(refused(ErrorCode::unsupported, "size of 24", [](auto& table) { table.size = 24; }));
  EXPECT_TRUE(refused(ErrorCode::invalid_argument, "lacks", [](auto& table) { table.run = nullptr; }));
  EXPECT_TRUE(refused(ErrorCode::invalid_argument, "letters", [](auto& table) { table.name = nullptr; }));
  EXPECT_TRUE(refused(ErrorCode::invalid_argument, "a:b", [](auto& table) { table.name = "a:b"; }));
  EXPECT_TRUE(refused(ErrorCode::invalid_argument, "already", [](auto& table) { table.name = "gl"; }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no table"}, [] { register_plugin(nullptr); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no backend called \"spoiled\"", "gl, reference"},
                         [] { negation_on("spoiled"); }));
}

TEST(Plugin, ThatFailsToCompileIsNotAskedToDestroy) {
  texelnet_plugin& table = fake_plugin("uncompiled");
  table.compile = [](auto* host, auto*, void**) { return host->fail(host, "no licence"); };
  table.destroy = [](void*) { ADD_FAILURE(); };
  register_plugin(&table);
  EXPECT_TRUE(
      fails_with(ErrorCode::driver, {"uncompiled", "compile", "no licence"}, [] { negation_on("uncompiled"); }));
  expect_negates(negation_on("reference"));
}

TEST(Plugin, ThatFailsToRunCanRunAgain) {
  static int runs = 0;
  static int destructions = 0;
  static const auto working_run = fake_plugin("").run;
  texelnet_plugin& table = fake_plugin("flaky");
  table.run = [](auto* host, void* compiled, auto* inputs, auto* outputs) {
    return ++runs == 1 ? -5 : working_run(host, compiled, inputs, outputs);
  };
  table.destroy = [](void*) { ++destructions; };
  register_plugin(&table);
  Engine engine = negation_on("flaky");
  EXPECT_TRUE(fails_with(ErrorCode::driver, {"flaky", "failed to run", "no reason"}, [&] { engine.run({one_two}); }));
  expect_negates(std::move(engine));
  EXPECT_EQ(destructions, 1);
}

TEST(Plugin, SeesTheOptionsAndAWindowInFull) {
  texelnet_plugin& table = fake_plugin("nosy");
  table.supports = [](texelnet_plugin_host* host, const texelnet_plugin_graph* graph) {
    const texelnet_plugin_layer& layer = *graph->layers[0];
    std::string seen = std::to_string(host->threads) + " threads, fp16 " + std::to_string(host->allows_fp16);
    for (std::size_t i = 0; i < layer.attribute_count; ++i) {
      const texelnet_plugin_attribute& attribute = *layer.attributes[i];
      seen += std::string(", ") + attribute.name + " " +
              to_string(Shape(attribute.integers, attribute.integers + attribute.count));
    }
    return host->fail(host, seen.c_str());
  };
  register_plugin(&table);
  const Layer conv = Conv(random_tensor({1, 2, 3, 2})).stride(2).set("auto_pad", "SAME_LOWER");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported,
                         {"3 threads, fp16 0, dilations 1x1, group 1, kernel_shape 3x2, pads 1x1x0x0, strides 2x2"},
                         [&] {
                           Engine(network_of(conv, {ramp({1, 2, 4, 5})}),
                                  Options().backends("nosy").threads(3).precision(Precision::fp32));
                         }));
}

TEST(Plugin, IsNotOfferedACustomLayerOfTheSameName) {
  register_plugin(&fake_plugin("namesake"));
  const Network network = network_of(CustomLayer("Neg", ""), {one_two});
  EXPECT_TRUE(fails_with(ErrorCode::unsupported,
                         {"namesake: it is a custom layer", "reference: it has no CPU reference"},
                         [&] { Engine(network, Options().backends("namesake:reference")); }));
}

TEST(Plugin, ThatIsWrongFailsVerification) {
  texelnet_plugin& table = fake_plugin("idle");
  table.run = [](auto*, void*, auto*, auto*) { return 0; };
  register_plugin(&table);
  Engine engine(network_of(Neg().named("culprit"), {one_two}), Options().backends("idle"));
  const std::string fault = engine.verify({one_two}).value_or("none");
  EXPECT_TRUE(fault.find("culprit") != std::string::npos && fault.find("idle") != std::string::npos) << fault;
}

}  // namespace
}  // namespace texelnet::test
