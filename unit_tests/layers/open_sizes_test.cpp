// One engine gives right results at many sizes, without building again.
#include <random>
#include <set>

#include "conformance/layer_cases.hpp"
#include "conformance/random_graph.hpp"
#include "core/text.hpp"
#include "graph/graph.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

using Frames = std::vector<std::vector<Tensor>>;

// buildutils/checks/sizes asks for every case in more modes.
bool is_thorough() { return std::getenv("TEXELNET_EVERY_SIZE") != nullptr; }

// Gives the most builds that a mode took.
int expect_frames_match(const Network& network, const Frames& frames, const std::vector<Mode>& modes,
                        Tolerance tolerance) {
  Frames expected;
  for (const std::vector<Tensor>& inputs : frames) expected.push_back(reference(network, inputs));
  std::vector<Engine> engines;  // The context keeps a program only while an engine holds it.
  int builds = 0;
  for (const Mode& mode : modes) {
    Engine& engine = engines.emplace_back(network, context(), mode.options);
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      SCOPED_TRACE(text("in ", mode.name, " at ", frames[frame][0].shape()));
      std::vector<Tensor> actual;
      EXPECT_NO_THROW(actual = engine.run(frames[frame]));
      for (std::size_t i = 0; i < actual.size(); ++i) {
        EXPECT_TRUE(is_close(actual[i], expected[frame][i], tolerance.of(mode.precision))) << "output " << i;
      }
    }
    builds = std::max(builds, builds_of(engine));
  }
  return builds;
}

class RandomOpenGraphs : public testing::TestWithParam<unsigned> {};

TEST_P(RandomOpenGraphs, MatchReferenceAtRandomSizesWithOneBuild) {
  const conformance::RandomGraph graph = conformance::random_open_graph(GetParam());
  SCOPED_TRACE("\n" + graph.description);
  std::mt19937 random(GetParam());
  const auto between = [&](Index low, Index high) { return low + static_cast<Index>(random() % (high - low + 1)); };
  const Index channels = graph.inputs[0].shape()[1];
  const Shape first{between(2, 3), channels, between(6, 21), between(6, 21)};
  Frames frames{{random_tensor(first)}};
  for (int i = 0; i < 3; ++i) {
    frames.push_back({random_tensor({between(1, first[0]), channels, between(3, first[2]), between(3, first[3])})});
  }
  frames.push_back(frames[0]);
  // Errors add up over ten steps.
  EXPECT_EQ(expect_frames_match(graph.network, frames, modes(), {.fp32 = 1e-4, .fp16 = 2e-2}), 1);
}

INSTANTIATE_TEST_SUITE_P(, RandomOpenGraphs, testing::Range(0U, random_graph_count() / 3));

// The case's own inputs, and those that the layer also takes when one of their sizes shrinks wherever it occurs.
Frames frames_for(const conformance::LayerCase& test, const Network& network) {
  std::set<Index> sizes;
  for (const conformance::Spread& input : test.inputs) sizes.insert(input.shape.begin(), input.shape.end());
  Frames frames;
  const auto try_with = [&](Index from, Index to) {
    std::vector<Tensor> inputs;
    for (conformance::Spread input : test.inputs) {
      std::replace(input.shape.begin(), input.shape.end(), from, to);
      inputs.push_back(input.draw(static_cast<unsigned>(inputs.size())));
    }
    try {
      if (reference(network, inputs)[0].size() != 0) frames.push_back(inputs);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the layer does not take that size.
    }
  };
  try_with(1, 1);
  for (const Index size : sizes) {
    for (const Index other : {size - 1, (size + 1) / 2}) {
      if (size > 1) try_with(size, other);
    }
  }
  return frames;
}

// Such as the number of heads, the size of a window or a transform, or that of a position.
bool has_sizes_that_shape_its_plan(const std::string& name) {
  const std::array parts{"Attention/",       "DFT/",         "/computed-", "/output-shape", "GatherND/",
                         "Resize/antialias", "SpaceToDepth/"};
  return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return contains(name, part); });
}

class OpenLayers : public testing::TestWithParam<std::size_t> {};
constexpr std::size_t groups_of_cases = 8;

TEST_P(OpenLayers, MatchReferenceAtOtherSizes) {
  const std::vector<conformance::LayerCase> cases = conformance::layer_cases();
  for (std::size_t i = GetParam(); i < cases.size(); i += groups_of_cases * (is_thorough() ? 1 : 9)) {
    const conformance::LayerCase& test = cases[i];
    SCOPED_TRACE(test.name);
    std::vector<Tensor> inputs;
    for (const conformance::Spread& input : test.inputs) inputs.push_back(input.draw());
    Network network = network_of(test.layer, inputs);
    graph::Graph& graph = graph::Access::edit(network);
    for (const graph::Port& port : graph.inputs) {
      for (Size& size : graph.values[port.value].sizes) size = any_size;
    }

    Options options;
    for (const auto& [key, value] : test.hints) options.hint(key, value);
    const std::vector<Mode> all = modes(options);
    std::vector<Mode> chosen;
    for (std::size_t turn = 0; turn < (is_thorough() ? 4 : 1); ++turn)
      chosen.push_back(all[(i + 5 * turn) % all.size()]);

    const int builds = expect_frames_match(network, frames_for(test, network), chosen, {.fp32 = 1e-4, .fp16 = 2e-2});
    EXPECT_TRUE(builds == 1 || has_sizes_that_shape_its_plan(test.name)) << builds << " builds";
  }
}

TEST(OpenAttention, TakesAnyLengthsWithOneBuild) {
  Network network;
  const Shape shape{1, 2, any_size, 8};
  const Value keys = network.input("keys", shape);
  network.output("y", network.input("queries", shape).then(Layer("Attention").set("is_causal", 1), {keys, keys}));
  Frames frames;
  for (const auto& [queries, known] : {std::pair{5, 9}, {9, 9}, {1, 30}, {2, 3}}) {
    frames.push_back({random_tensor({1, 2, known, 8}), random_tensor({1, 2, queries, 8})});
  }
  EXPECT_EQ(expect_frames_match(network, frames, default_modes(), {}), 1);
}

INSTANTIATE_TEST_SUITE_P(, OpenLayers, testing::Range(std::size_t{0}, groups_of_cases));

}  // namespace
}  // namespace texelnet::test
