// Frames that wait in the middle for a few numbers from the GPU.

#include "embedding/host.hpp"
#include "formats/importing/loops.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

using importing::Builder;
using importing::Symbol;
using importing::Symbols;

// Gives a dark picture's negative, and filters a bright one.
Network branching() {
  Network network;
  const Value x = network.input("x", {1, 3, 6, 10});
  const Value is_dark = x.then(ReduceMax()).then(Layer("Less").operand(1, Tensor({}, {0.5F})));
  const Symbol negative{.value = network.constant(Tensor({}, {1})) - x};
  network.output(
      "y", Builder(network, "by light").choose({.value = is_dark}, negative, {.value = x.then(same_conv(3, 3))}).value);
  return network;
}

// Doubles x until it reaches 100, which zero never does.
Network doubling() {
  Network network;
  Builder builder(network, "doubling");
  const auto turn = [&](const Symbol& /*number*/, const Symbols& carried) -> Symbols {
    const Symbol next = builder.apply("Add", {carried[0], carried[0]});
    return {builder.apply("Less", {next, importing::scalar(100)}), next};
  };
  const Symbol x =
      builder.apply("Add", {Symbol{.value = network.input("x", {1})}, Symbol{.value = network.input("before", {1})}});
  network.output("y", add_loop(builder, {}, {}, {x}, turn)[0].value);
  return network;
}

GLint fence_status = GL_SIGNALED;

class Stops : public testing::Test {
 protected:
  static void get_sync(GLsync /*fence*/, GLenum /*name*/, GLsizei /*room*/, GLsizei* /*count*/, GLint* value) {
    *value = fence_status;
  }

  void SetUp() override { fence_status = GL_SIGNALED; }

  Host host;
  Context spied = spied_context({{"glGetSynciv", reinterpret_cast<void*>(get_sync)}});
  Tensor dark = random_tensor({1, 3, 6, 10}, 0, 0.25F);
  Image bright = random_image(10, 6);
};

TEST_F(Stops, NeverMakeSubmitOrPollWaitAndKeepFramesInOrder) {
  Engine engine(branching(), spied, Options().frames_in_flight(3));
  std::vector<std::uint8_t> pixels = bright.rgba;
  fence_status = GL_UNSIGNALED;
  reset_gl_calls();
  ASSERT_TRUE(engine.submit(Source().tensor(dark)));
  ASSERT_TRUE(engine.submit(Source().rgba(pixels.data(), 10, 6)));
  std::fill(pixels.begin(), pixels.end(), 0);
  EXPECT_FALSE(engine.submit(Source().texture(texture_of(bright), 10, 6))) << "it could not be read now";
  EXPECT_FALSE(engine.poll());
  EXPECT_FALSE(engine.ready());
  EXPECT_EQ(gl_calls_of("glMap") + gl_calls_of("glFinish"), 0);

  fence_status = GL_SIGNALED;
  for (const Tensor& x : {dark, bright.planes()}) {
    EXPECT_TRUE(is_within(engine.poll().value().at(0), reference(branching(), {x})[0], 1e-5));
  }
  EXPECT_TRUE(engine.ready());
  EXPECT_EQ(report_of(engine)["stops"],
            nlohmann::json::parse(R"([{"name": "by light", "op": "If", "reason": "its condition is computed"}])"));
}

TEST_F(Stops, ComeBeforeSubmitReturnsIfTheFrameIsNeverPolled) {
  Engine engine(branching(), spied);
  const GLuint drawn = float_texture(GL_RGBA32F, 10, 6);
  fence_status = GL_UNSIGNALED;
  ASSERT_TRUE(engine.submit(Source().tensor(dark), Target().texture(drawn, 10, 6)));
  EXPECT_FLOAT_EQ(read_floats(drawn, 10, 6)[0], 1 - dark.floats()[0]);
}

TEST_F(Stops, LeaveEachSideOfABranchBuilt) {
  Engine engine(branching(), spied);
  for (const Tensor& x : {dark, bright.planes()}) EXPECT_FALSE(engine.verify({x}));
  const int builds = builds_of(engine);
  for (const Tensor& x : {dark, bright.planes(), dark})
    EXPECT_TRUE(is_within(engine.run({x})[0], reference(branching(), {x})[0], 1e-5));
  EXPECT_EQ(builds_of(engine), builds);
}

TEST_F(Stops, OfALoopWorkOnEveryBackendAndWithAState) {
  for (const char* backends : {"gl", "reference"}) {
    Engine engine(doubling(), spied, Options().state("y", "before").backends(backends));
    ASSERT_TRUE(engine.submit(Source().tensor(filled({1}, 3))));
    ASSERT_TRUE(engine.submit(Source().tensor(filled({1}, -187))));
    EXPECT_EQ(engine.wait()[0].floats()[0], 192) << backends;
    EXPECT_EQ(engine.wait()[0].floats()[0], 160) << backends;
  }
}

TEST_F(Stops, OfALoopThatNeverEndsMeetALimitAndLoseNoState) {
  Engine engine(doubling(), spied, Options().state("y", "before", filled({1}, 1)));

  EXPECT_TRUE(
      fails_with(ErrorCode::unsupported, {"Loop \"doubling\"", "32768 turns"}, [&] { engine.run({filled({1}, -1)}); }));
  EXPECT_EQ(engine.run({filled({1}, 24)})[0].floats()[0], 100);
}

}  // namespace
}  // namespace texelnet::test
