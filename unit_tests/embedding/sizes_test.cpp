// What a change of size costs an engine, and states that grow.
#include "embedding/host.hpp"
#include "support/planning.hpp"

namespace texelnet::test {
namespace {

Network open_filter() {
  return chain({1, 3, any_size, any_size}, [](const Value& x) {
    return x.then(same_conv(8, 3)).then(Relu()).then(MaxPool(3).pad(1)).then(same_conv(3, 8));
  });
}

// Each row attends to all rows.
Network mixing_rows() {
  return chain({any_size, 8}, [](const Value& x) {
    return x.then(Layer("MatMul"), {x.then(Transpose({1, 0}))}).then(Softmax(1)).then(Layer("MatMul"), {x});
  });
}

int new_objects() {
  return gl_calls_of("glCompile") + gl_calls_of("glGenTextures") + gl_calls_of("glTexImage") +
         gl_calls_of("glTexStorage");
}

void expect_right(Engine& engine, const Network& network, const Shape& shape) {
  const Tensor x = random_tensor(shape);
  EXPECT_TRUE(is_close(engine.run({x})[0], reference(network, {x})[0], 1e-4)) << to_string(shape);
  EXPECT_EQ(engine.inputs()[0].shape, shape);
}

class ChangingSizes : public testing::Test {
 protected:
  Host host;
  Context spied = spied_context();
};

TEST_F(ChangingSizes, DownToHalfNeedNoNewShaderOrTexture) {
  Engine engine(open_filter(), spied);
  EXPECT_EQ(engine.inputs()[0].shape, (Shape{1, 3, any_size, any_size}));
  expect_right(engine, open_filter(), {1, 3, 24, 40});
  reset_gl_calls();
  for (Index height = 24; height >= 12; height -= 3)
    expect_right(engine, open_filter(), {1, 3, height, 32 - height + 12});
  EXPECT_EQ(new_objects(), 0);
  EXPECT_EQ(engine.outputs()[0].shape, (Shape{1, 3, 12, 32}));

  Engine rows(mixing_rows(), spied);
  for (const Index length : {16, 8, 4, 2, 1}) expect_right(rows, mixing_rows(), {length, 8});
  EXPECT_EQ(builds_of(rows), 1);
}

TEST_F(ChangingSizes, OfPicturesComeFromThePictureOrItsSource) {
  Engine engine(open_filter(), spied);
  const auto expect_from = [&](const Image& image) {
    const Tensor expected = reference(open_filter(), {image.planes()})[0];
    EXPECT_TRUE(
        is_within(run_source(engine, Source().rgba(image.rgba.data(), image.width, image.height)), expected, 1e-4));
  };
  expect_from(random_image(21, 14));
  reset_gl_calls();
  expect_from(random_image(11, 9));
  EXPECT_EQ(new_objects(), 0);

  const Image image = random_image(10, 6);
  Source source = Source().texture(texture_of(image), 10, 6);
  EXPECT_EQ(run_source(engine, source.rotate(90)).shape(), (Shape{1, 3, 10, 6}));
  EXPECT_EQ(run_source(engine, source.size(7, 5)).shape(), (Shape{1, 3, 5, 7}));
  EXPECT_EQ(builds_of(engine), 1);

  Engine shaped(open_filter(), spied, Options().shape("x", {1, 3, 4, any_size}));
  EXPECT_EQ(run_source(shaped, source.rotate(0).size(0, 0)).shape(), (Shape{1, 3, 4, 10}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"1x3x6x10", "1x3x5x7"}, [&] {
    Engine(passing({1, 3, 6, 10}), spied).submit(source.size(7, 5));
  }));
}

TEST_F(ChangingSizes, AreDrawnToATarget) {
  Engine engine(passing({1, 3, any_size, any_size}), spied);
  for (const Image& image : {random_image(12, 9), random_image(7, 5), random_image(2, 2)}) {
    const GLuint drawn = texture_of(random_image(image.width, image.height, 2));
    ASSERT_TRUE(engine.submit(Source().texture(texture_of(image), image.width, image.height),
                              Target().texture(drawn, image.width, image.height)));
    EXPECT_EQ(read_texture(drawn, image.width, image.height).rgba, image.rgba);
  }
}

TEST_F(ChangingSizes, GrowTheEngineByAFactorAndKeepItsWeights) {
  const Network network = chain({1, 16, any_size}, [](const Value& x) {
    return x.then(Conv(random_tensor({16, 16, 3})));
  });
  Engine engine(network, spied, Options().shape("x", {1, 16, 100}));
  EXPECT_EQ(builds_of(engine), 1);
  for (Index length = 100; length < 2000; length += 70) expect_right(engine, network, {1, 16, length});
  const nlohmann::json report = report_of(engine);
  EXPECT_LE(report["builds"], 4);
  EXPECT_GE(report["capacities"][0]["shape"][2], 1990);
  EXPECT_EQ(report["totals"]["shared_bytes"], report["totals"]["constant_bytes"]);
}

TEST_F(ChangingSizes, WithinTheReserveNeverBuild) {
  Engine engine(mixing_rows(), spied, Options().reserve("x", {300, 8}));
  reset_gl_calls();
  for (const Index length : {9, 1, 300, 2}) expect_right(engine, mixing_rows(), {length, 8});
  EXPECT_EQ(new_objects(), 0);
  expect_right(engine, mixing_rows(), {301, 8});
  EXPECT_EQ(builds_of(engine), 2);
}

TEST_F(ChangingSizes, SetTheWorkAndNotTheCapacity) {
  const auto work_at = [&](Engine& engine, Index length) {
    engine.run({random_tensor({length, 8})});
    const nlohmann::json report = report_of(engine);
    double turns = 0;
    for (const nlohmann::json& pass : report["passes"]) {
      for (const double loop : pass["loops"]) turns += loop * pass["fragments"].get<double>();
    }
    return std::pair{report["totals"]["fragments"].get<double>(), turns};
  };
  Engine roomy(mixing_rows(), spied, Options().shape("x", {64, 8}).reserve("x", {512, 8}));
  Engine tight(mixing_rows(), spied, Options().shape("x", {64, 8}));
  const auto [fragments, turns] = work_at(roomy, 64);
  EXPECT_LE(fragments, 1.2 * work_at(tight, 64).first);
  EXPECT_LE(turns, 1.2 * work_at(tight, 64).second);
  EXPECT_LT(work_at(roomy, 32).first, fragments / 2);
  EXPECT_LT(work_at(roomy, 32).second, turns / 3);
}

TEST_F(ChangingSizes, EachGetAPlanUnlessTheEngineIsResizable) {
  Engine engine(mixing_rows(), spied, Options().resizable(false).sizes_kept(2));
  for (const Index length : {5, 4, 5, 4, 3, 5}) expect_right(engine, mixing_rows(), {length, 8});
  EXPECT_EQ(builds_of(engine), 4);
}

TEST_F(ChangingSizes, ThatTheNetworkRefusesLeaveItWorking) {
  const Network network = chain({any_size}, [](const Value& x) { return x.then(Reshape({3, -1}).named("rows")); });
  Engine engine(network, spied);
  expect_right(engine, network, {12});
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"rows\""}, [&] { engine.run({ramp({10})}); }));
  expect_right(engine, network, {9});
  EXPECT_EQ(builds_of(engine), 1);
}

TEST_F(ChangingSizes, KeepAState) {
  Network network;
  network.output("total", network.input("x", {any_size}).then(ReduceSum({0})) + network.input("before", {1}));
  for (const char* backends : {"gl", "reference"}) {
    Engine engine(network, spied, Options().state("total", "before").backends(backends));
    std::vector<float> totals;
    for (const Index length : {4, 4, 3, 4, 1000, 0, 1})
      totals.push_back(engine.run({filled({length}, 1)})[0].floats()[0]);
    EXPECT_EQ(totals, (std::vector<float>{4, 8, 11, 15, 1015, 1015, 1016})) << backends;
  }
}

// "all" is "past" with "x" appended, and "sum" adds that up.
Network appending(const Shape& shape, Index axis) {
  Network network;
  const Value all = network.input("past", shape).then(Concat(axis), {network.input("x", shape)});
  network.output("sum", all.then(ReduceSum({axis})));
  network.output("all", all);
  return network;
}

TEST(GrowingState, IsAppendedToAlongAnyAxisInEveryMode) {
  for (const Shape& declared :
       std::vector<Shape>{{any_size}, {any_size, 3}, {2, any_size, 5}, {1, 3, any_size, 6}, {1, 5, 2, any_size}}) {
    const Index axis = std::find(declared.begin(), declared.end(), any_size) - declared.begin();
    const Network network = appending(declared, axis);
    std::vector<Engine> engines;
    for (const Mode& mode : modes(Options().state("all", "past"))) {
      Engine& engine = engines.emplace_back(network, context(), mode.options);
      Shape shape = declared;
      shape[axis] = 0;
      Tensor past(shape, {});
      for (const Index added : {3, 1, 2, 5}) {
        shape[axis] = added;
        const Tensor x = random_tensor(shape, -1, 1, static_cast<unsigned>(added));
        const std::vector<Tensor> expected = reference(network, {past, x});
        const std::vector<Tensor> actual = engine.run({x});
        EXPECT_TRUE(is_close(actual[0], expected[0], Tolerance().of(mode.precision))) << mode.name;
        EXPECT_TRUE(is_close(actual[1], past = expected[1], 0)) << mode.name << to_string(declared);
      }
      EXPECT_EQ(builds_of(engine), 1);
    }
  }
}

TEST_F(ChangingSizes, OfAStateDrawOnlyWhatIsAppended) {
  Engine engine(appending({1, 4, any_size, 8}, 2), spied, Options().state("all", "past"));
  const auto fragments_of_append = [&] {
    reset_gl_calls();
    engine.run_frame({Source().tensor(filled({1, 4, 1, 8}, 1))}, {Target()});
    const nlohmann::json report = report_of(engine);
    EXPECT_EQ(gl_calls_of("glDrawArrays"), report["totals"]["draws"]) << "nothing copies the state";
    return report["passes"][0]["fragments"].get<int>();
  };
  for (int frame = 0; frame < 100; ++frame) ASSERT_EQ(fragments_of_append(), 8);
}

TEST(GrowingState, OutgrowsItsRoomAndIsReadSetCutBackAndReset) {
  for (const char* backends : {"gl", "reference"}) {
    Engine engine(appending({any_size, 2}, 0), context(), Options().state("all", "past").backends(backends));
    const auto sum_after = [&](const Tensor& x) { return values_of(engine.run({x})[0]); };
    EXPECT_EQ(engine.read_state("past").shape(), (Shape{0, 2}));
    for (int frame = 0; frame < 7; ++frame) sum_after(filled({100, 2}, 1));
    EXPECT_TRUE(is_close(engine.read_state("past"), filled({700, 2}, 1), 0));

    engine.truncate_state(3);
    EXPECT_EQ(sum_after(ramp({2, 2})), (std::vector<float>{5, 7}));
    EXPECT_FALSE(engine.verify({filled({2, 2}, 9)}));
    EXPECT_EQ(values_of(engine.read_state("past")), (std::vector<float>{1, 1, 1, 1, 1, 1, 0, 1, 2, 3}));
    EXPECT_TRUE(
        fails_with(ErrorCode::invalid_argument, {"\"past\"", "length of 5"}, [&] { engine.truncate_state(6); }));
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"?x2", "2x3"}, [&] {
      engine.write_state("past", ramp({2, 3}));
    }));
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no state called \"x\""}, [&] { engine.read_state("x"); }));
    EXPECT_EQ(sum_after(filled({2, 2}, 1)), (std::vector<float>{7, 9}));

    engine.write_state("past", ramp({3, 2}));
    EXPECT_EQ(sum_after(filled({2, 2}, 1)), (std::vector<float>{8, 11}));
    engine.reset_state();
    EXPECT_EQ(sum_after(filled({2, 2}, 1)), (std::vector<float>{2, 2}));
  }
}

TEST(NamedOptions, AreSetAndReadAsText) {
  Options options;
  EXPECT_EQ(options.get("precision"), "fp32");
  EXPECT_EQ(options.set("limits", "es30-min").set("frames_in_flight", "5").get("frames_in_flight"), "5");
  EXPECT_EQ(report_of(Engine(passing({1}), context(), options))["limits"], "es30-min");
  constexpr ErrorCode wrong = ErrorCode::invalid_argument;
  EXPECT_TRUE(fails_with(wrong, {"\"fp16\", \"fp32\", not \"auto\""}, [&] { options.set("arithmetic", "auto"); }));
  EXPECT_TRUE(fails_with(wrong, {"whole number", "2x"}, [&] { options.set("threads", "2x"); }));
  EXPECT_TRUE(fails_with(wrong, {"\"tuned\"", "tune, "}, [&] { options.set("tuned", "true"); }));
  EXPECT_TRUE(fails_with(wrong, {"\"conv.blok\"", "conv.block"}, [&] { options.hint("conv.blok", "2x4"); }));
  EXPECT_TRUE(fails_with(wrong, {"texture or uniform"}, [&] { options.hint("conv.weights", "textures"); }));
}

}  // namespace
}  // namespace texelnet::test
