#include "backends/fake_plugin.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

Options with_negator(const std::string& backends) {
  static const texelnet_plugin& table = fake_plugin("negator");
  register_plugin(&table);
  return Options().backends(backends);
}

// The backend of each partition, and its layers' operators.
std::string placement(const Engine& engine) {
  const std::string report = engine.report();
  const std::size_t end = report.find("\"passes\"");
  std::string words;
  for (std::size_t at = report.find("\"partitions\""); at < end; ++at) {
    for (const std::string key : {"\"backend\":\"", "\"op\":\""}) {
      if (report.compare(at, key.size(), key) != 0) continue;
      at += key.size();
      words += (words.empty() ? "" : " ") + report.substr(at, report.find('"', at) - at);
    }
  }
  return words;
}

Network branching_network() {
  Network network;
  const Value input = network.input("input", {1, 3, 2, 2});
  const Value relu = input.then(Relu());
  const Value negated = relu.then(Neg()).then(Neg()).then(Neg());
  network.output("sum", negated + input.then(Abs()));
  network.output("relu", relu);
  network.output("relu again", relu);
  network.output("negated", negated);
  network.output("input", input);
  network.output("constant", network.constant(ramp({2})));
  return network;
}

TEST(Partition, GivesEachLayerToTheFirstBackendThatSupportsIt) {
  const Network network = branching_network();
  const auto placed = [&](const char* list) { return placement(Engine(network, context(), with_negator(list))); };
  EXPECT_EQ(placed("negator:gl"), "gl Relu Abs negator Neg Neg Neg gl Add");
  EXPECT_EQ(placed("gl:negator"), "gl Relu Neg Neg Neg Abs Add");
  EXPECT_EQ(placed("negator,reference,gl"), "reference Relu Abs negator Neg Neg Neg reference Add");
}

TEST(Partition, KeepsEveryKindOfOutput) {
  for (const char* list : {"negator:gl", "negator:reference", "gl:reference", "reference"}) {
    SCOPED_TRACE(list);
    expect_matches_reference(branching_network(), with_negator(list));
    EXPECT_EQ(Engine(branching_network(), context(), with_negator(list)).verify({ramp({1, 3, 2, 2})}), std::nullopt);
  }
}

TEST(Partition, SaysWhyALayerRunsWhereItDoes) {
  const std::string report = Engine(branching_network(), with_negator("negator:reference")).report();
  EXPECT_NE(report.find(R"("reason":"negator: only Neg")"), std::string::npos) << report;
  EXPECT_NE(report.find(R"("reason":"first choice")"), std::string::npos) << report;
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"Relu", "Abs", "Add", "negator: only Neg"},
                         [] { Engine(branching_network(), with_negator("negator")); }));
}

TEST(Partition, PassesOnALayerThatIsPastTheLimitsOfGl) {
  const Network network = network_of(Layer("MatMul"), {ramp({1, 140000}), ramp({140000, 1})});
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"sums more"}, [&] { Engine(network, context()); }));
  EXPECT_EQ(placement(Engine(network, context(), Options().backends("gl:reference"))), "reference MatMul");
}

TEST(Partition, ReportsProgressThatOnlyGrows) {
  std::vector<double> fractions;
  const Engine engine(branching_network(), context(),
                      with_negator("negator:gl").progress([&](double done) { fractions.push_back(done); }));
  EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()));
  EXPECT_EQ(fractions.back(), 1);
}

}  // namespace
}  // namespace texelnet::test
