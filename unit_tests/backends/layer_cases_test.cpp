#include "conformance/layer_cases.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "graph/graph.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

TEST(ConformanceSuite, HasACaseForEveryLayerThatABackendCanBeOffered) {
  std::set<std::string> covered;
  for (const conformance::LayerCase& test : conformance::layer_cases()) {
    const std::string& op = graph::Access::data(test.layer).op;
    EXPECT_TRUE(test.name.starts_with(op + "/")) << test.name;
    covered.insert(op);
  }
  for (const std::string& op : Layer::built_in()) {
    const graph::Signature signature = graph::Access::data(Layer(op)).definition->signature();
    int constants = 0;
    while (signature.constant_inputs.contains(constants)) ++constants;
    const bool has_only_constant_inputs = constants == signature.max_inputs;
    const bool is_folded_away = signature.reads_only_shapes || has_only_constant_inputs || signature.is_branch;
    EXPECT_TRUE(is_folded_away || signature.runs_on_host || covered.count(op) == 1) << op;
  }
}

TEST(ConformanceSuite, BlendsAndSpansPagesWhereItsCasesSaySo) {
  int checked = 0;
  for (const conformance::LayerCase& test : conformance::layer_cases()) {
    if (test.hints.empty()) continue;
    Options options;
    for (const auto& [key, value] : test.hints) options.hint(key, value);
    for (const char* renderer : {"llvmpipe", "Mali-G57", "Adreno (TM) 630"}) {
      const Engine engine(network_of(test.layer, {test.inputs[0].draw()}), context(),
                          options.hint("device.renderer", renderer));
      const auto pass = nlohmann::json::parse(engine.report())["passes"][0];
      EXPECT_EQ(pass["blended_draws"] > 0, test.name.find("blended") != std::string::npos) << test.name << renderer;
      EXPECT_EQ(pass["pages"] > 1, test.name.ends_with("pages")) << test.name << renderer;
    }
    ++checked;
  }
  EXPECT_GE(checked, 5);
}

}  // namespace
}  // namespace texelnet::test
