#include <nlohmann/json.hpp>
#include <thread>

#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

// Gives the picture's negative, and then the positions of its bright red values.
Network bright_finder() {
  Network network;
  const Value picture = network.input("picture", {1, 3, 2, 4});
  const Value red = picture.then(Slice(1, 0, 1)).then(Reshape({8}));
  network.output("negative", network.constant(Tensor({}, {1})) - picture);
  const Value is_bright = red.then(Layer("Greater").operand(1, Tensor({}, {0.5F})));
  network.output("positions", is_bright.then(Layer("NonZero").named("find")).then(Transpose({1, 0})));
  return network;
}

Source with_red_at(const std::vector<int>& pixels) {
  Image image{4, 2, std::vector<std::uint8_t>(32)};
  for (const int pixel : pixels) image.rgba[4 * pixel] = 255;
  return Source().texture(texture_of(image), 4, 2);
}

class HostTail : public testing::Test {
 protected:
  Host host;
  Engine engine{bright_finder(), spied_context()};
  GLuint drawn = texture_of(random_image(4, 2));
  Target picture = Target().texture(drawn, 4, 2);
};

TEST_F(HostTail, IsReportedWithUpperBounds) {
  EXPECT_EQ(engine.outputs()[1].shape, (Shape{8, 1}));
  const auto report = nlohmann::json::parse(engine.report());
  EXPECT_EQ(report["host_outputs"], nlohmann::json({1}));
  EXPECT_EQ(report["partitions"].back()["backend"], "host");
  EXPECT_EQ(report["partitions"].back()["layers"][0]["name"], "find");
}

TEST_F(HostTail, GivesEachFrameInFlightItsOwnLength) {
  ASSERT_TRUE(engine.submit({with_red_at({1, 6, 7})}, {picture, Target()}));
  ASSERT_TRUE(engine.submit({with_red_at({})}, {picture, Target()}));
  std::optional<std::vector<Tensor>> first;
  while (!(first = engine.poll())) std::this_thread::yield();
  EXPECT_EQ(first->at(1).shape(), (Shape{3, 1}));
  EXPECT_EQ(values_of(first->at(1)), (std::vector<float>{1, 6, 7}));
  EXPECT_FALSE(first->at(0));
  EXPECT_EQ(engine.wait()[1].shape(), (Shape{0, 1}));
  EXPECT_EQ(read_texture(drawn, 4, 2).at(1, 0)[0], 255);
}

TEST_F(HostTail, ReadsNothingBackWhenItIsDiscarded) {
  const Source source = with_red_at({3});
  reset_gl_calls();
  ASSERT_TRUE(engine.submit({source}, {picture, Target().discard()}));
  EXPECT_EQ(gl_calls_of("glRead"), 0);
}

TEST_F(HostTail, CanOnlyGoToATensor) {
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"\"positions\"", "only be a tensor"}, [&] {
    engine.submit({with_red_at({})}, {Target(), picture});
  }));
}

TEST_F(HostTail, NeverTakesAConvolutionOffTheGpu) {
  Network network;
  const Value found =
      network.input("x", {8}).then(Relu()).then(Layer("NonZero").named("find")).then(Cast(DataType::float32));
  network.output("y", found.then(Unsqueeze({0})).then(Conv(ramp({2, 1, 1})).named("late")));
  Engine late(network, Context::current());
  for (const Tensor& x : {ramp({8}), Tensor({8}, {0, 0, 1, 0, 1, 0, 0, 0})})
    EXPECT_TRUE(is_within(late.run({x})[0], reference(network, {x})[0], 0));
  const auto report = nlohmann::json::parse(late.report());
  EXPECT_EQ(report["stops"][0]["name"], "find");
  EXPECT_EQ(report["passes"].back()["name"], "late");
}

}  // namespace
}  // namespace texelnet::test
