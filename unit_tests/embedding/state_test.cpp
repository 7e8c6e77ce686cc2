// Tensors that stay on the GPU, between frames and between engines; and ports by name.

#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

// "total" is the sum of "x" and "before".
Network accumulator(const Shape& shape) {
  Network network;
  const Value before = network.input("before", shape);
  const Value total = network.input("x", shape) + before;
  network.output("total", total);
  network.output("negative", total.then(Layer("Neg")));
  return network;
}

Tensor times(float factor, const Tensor& tensor) {
  std::vector<float> values = values_of(tensor);
  for (float& value : values) value *= factor;
  return {tensor.shape(), values};
}

TEST(State, AccumulatesAtAnyShapeInEveryMode) {
  for (const Shape& shape : std::vector<Shape>{{}, {3, 70}, {2, 3, 2, 5, 7}}) {
    const Tensor x = ramp(shape);
    for (const Mode& mode : modes(Options().state("total", "before", x))) {
      Engine engine(accumulator(shape), context(), mode.options);
      engine.run({x});
      EXPECT_TRUE(is_close(engine.run({x})[0], times(3, x), 0)) << mode.name;
    }
  }
}

TEST(State, IsNoInputAndStartsAgainWhenReset) {
  for (const char* backends : {"gl", "reference"}) {
    Engine engine(accumulator({any_size}), context(),
                  Options().shape("x", {2}).state("total", "before", Tensor({2}, {5, 6})).backends(backends));
    ASSERT_EQ(engine.inputs().size(), 1U);
    const Tensor one({2}, {1, 1});
    engine.run({one});
    ASSERT_TRUE(engine.submit(Source().tensor(one)));
    EXPECT_EQ(values_of(engine.wait()[0]), (std::vector<float>{7, 8})) << backends;
    engine.reset_state();
    EXPECT_EQ(values_of(engine.run({one})[0]), (std::vector<float>{6, 7})) << backends;
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"1 input besides its state"}, [&] {
      engine.run({one, one});
    }));
  }
}

TEST(State, OutlastsVerifyAndProfile) {
  for (const std::string backends : {"gl", "reference"}) {
    Engine engine(accumulator({2}), context(), Options().state("total", "before").backends(backends));
    const Tensor step({2}, {1, 2});
    engine.run({step});
    EXPECT_FALSE(engine.verify({times(9, step)}));
    if (backends == "gl") engine.profile({times(9, step)});
    EXPECT_EQ(values_of(engine.run({step})[0]), (std::vector<float>{2, 4})) << backends;
    EXPECT_FALSE(engine.verify({step}));
    engine.reset_state();
    EXPECT_EQ(values_of(engine.run({step})[0]), values_of(step)) << backends;
  }
}

TEST(State, TwoMaySwapPlaces) {
  Network network;
  network.output("from_a", network.input("a", {1}));
  network.output("from_b", network.input("b", {1}));
  Engine engine(network, context(), Options().state("from_a", "b").state("from_b", "a", Tensor({1}, {4})));
  EXPECT_EQ(engine.run({})[0].floats()[0], 4);
  EXPECT_EQ(engine.run({})[1].floats()[0], 4);
  EXPECT_EQ(engine.run({})[1].floats()[0], 0);
}

TEST(State, ASteadyFrameOnlyDraws) {
  const Host host;
  Engine engine(accumulator({1, 3, 6, 10}), spied_context(), Options().state("total", "before"));
  const Source camera = Source().texture(texture_of(random_image(10, 6)), 10, 6);
  const Target screen = Target().texture(texture_of(random_image(10, 6)), 10, 6);
  ASSERT_TRUE(engine.submit(camera, screen));
  reset_gl_calls();
  ASSERT_TRUE(engine.submit(camera, screen));
  EXPECT_GE(gl_calls()["glDrawArrays"], 4);
  expect_only_drawing();
  EXPECT_FALSE(engine.poll());
}

class Chained : public testing::Test {
 protected:
  Tensor x = ramp({1, 6, 5, 3});
  Engine first{network_of(Layer("Neg"), {x}), context()};
  std::string output = first.outputs()[0].name;
};

TEST_F(Chained, AKeptOutputOutlivesLaterFrames) {
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no frame"}, [&] { Source().kept_output(first, output); }));
  first.run({x});
  const Source kept = Source().kept_output(first, output);
  for (const float factor : {2.0F, 3.0F, 4.0F}) first.run({times(factor, x)});
  EXPECT_EQ(values_of(kept.read()), values_of(times(-1, x)));
  EXPECT_EQ(values_of(first.run_frame({kept})[0]), values_of(x));
  { const Engine gone = std::move(first); }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroyed"}, [&] { kept.read(); }));
}

TEST(KeptOutput, MayBeAppendedToTwice) {
  Network network;
  const Value past = network.input("past", {1, 2, any_size, 4});
  network.output("present", past.then(Layer("Concat").set("axis", 2), {network.input("x", {1, 2, 1, 4})}));
  Engine engine(network, context());
  const auto appended = [&](const Source& before, float value) {
    engine.run_frame({before, Source().tensor(filled({1, 2, 1, 4}, value))}, {Target().discard()});
    return Source().kept_output(engine, "present");
  };
  const auto rows_of = [](const Source& kept) {
    const Tensor all = kept.read();
    std::vector<float> rows;
    for (Index row = 0; row < all.shape()[2]; ++row) rows.push_back(all.floats()[4 * row]);
    return rows;
  };
  const Source stem = appended(appended(Source().tensor(filled({1, 2, 0, 4}, 0)), 1), 2);
  const Source left = appended(stem, 3);
  const Source right = appended(stem, 4);
  EXPECT_EQ(rows_of(appended(left, 5)), (std::vector<float>{1, 2, 3, 5}));
  EXPECT_EQ(rows_of(appended(right, 6)), (std::vector<float>{1, 2, 4, 6}));
  EXPECT_EQ(rows_of(left), (std::vector<float>{1, 2, 3}));
  EXPECT_EQ(rows_of(stem), (std::vector<float>{1, 2}));
}

TEST_F(Chained, TakeTheLatestOutputWhateverItsLayout) {
  const Tensor small = ramp({1, 3, 6, 5});
  Engine turning(network_of(Transpose({0, 2, 3, 1}), {small}), context(), Options().precision(Precision::fp32));
  Engine turning_back(network_of(Transpose({0, 3, 1, 2}), {x}), context());
  const auto pass_on = [](const Engine& from, Engine& to) {
    to.submit(Source().output(from, from.outputs()[0].name));
    return to.wait()[0];
  };
  ASSERT_TRUE(turning.submit(Source().tensor(small), Target().discard()));
  EXPECT_TRUE(is_close(pass_on(turning, turning_back), small, 0));
  pass_on(turning, first);
  EXPECT_TRUE(is_close(pass_on(first, turning_back), times(-1, small), 0));
  EXPECT_TRUE(is_close(pass_on(first, first), reference(Transpose({0, 2, 3, 1}), {small}), 0));
}

TEST_F(Chained, RefuseWhatTheyCannotRead) {
  const Source source = Source().output(first, output);
  const auto refuses = [&](Engine reader, const std::string& words) {
    return fails_with(ErrorCode::invalid_argument, {words}, [&] { reader.submit(source); });
  };
  EXPECT_TRUE(refuses({passing(x.shape()), context()}, "no frame yet"));
  first.run({x});
  EXPECT_TRUE(refuses({passing({90}), context()}, "(1x6x5x3 float32) cannot feed"));
  EXPECT_TRUE(refuses({passing(x.shape(), DataType::int32), context()}, "(1x6x5x3 int32)"));
  EXPECT_TRUE(refuses({passing(x.shape()), Context::headless()}, "another Context"));
  first = Engine(passing({1}), context());
  EXPECT_TRUE(refuses({passing(x.shape()), context()}, "destroyed"));
}

TEST(Names, GiveInputsAndOutputsInAnyOrder) {
  Network network;
  const Value a = network.input("a", {1});
  network.output("difference", a - network.input("b", {1}));
  network.output("double", a + a);
  Engine engine(network, context());
  const Source five = Source().tensor(Tensor({1}, {5})).name("a");
  const Source two = Source().tensor(Tensor({1}, {2})).name("b");
  ASSERT_TRUE(engine.submit({two, five}, {Target().name("double")}));
  const std::vector<Tensor> outputs = engine.wait();
  EXPECT_FALSE(outputs[0]);
  EXPECT_EQ(outputs[1].floats()[0], 10);
  EXPECT_EQ(engine.run_by_name({{"b", Tensor({1}, {2})}, {"a", Tensor({1}, {5})}}).at("difference").floats()[0], 3);

  const auto refuses = [&](const std::vector<Source>& sources, const std::string& words) {
    return fails_with(ErrorCode::invalid_argument, {words}, [&] { engine.submit(sources); });
  };
  EXPECT_TRUE(refuses({five}, "\"b\" is missing"));
  EXPECT_TRUE(refuses({five, five}, "\"a\" is named twice"));
  EXPECT_TRUE(refuses({five, Source(two).name("c")}, "no input called \"c\", only \"a\", \"b\""));
  EXPECT_TRUE(refuses({five, Source(two).name("")}, "each input or none"));
}

}  // namespace
}  // namespace texelnet::test
