#include "conformance/layer_cases.hpp"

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
    const bool is_folded_away = signature.folds_only || signature.reads_only_shapes || signature.is_branch;
    EXPECT_TRUE(is_folded_away || covered.count(op) == 1) << op;
  }
}

}  // namespace
}  // namespace texelnet::test
