#include "formats/importing/limits.hpp"
#include "graph/resolve.hpp"
#include "onnx_writer.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

using Floats = std::vector<float>;

Floats result_of(const OnnxWriter& model, const Tensor& input) {
  return values_of(reference(model.load(), {input})[0]);
}

std::vector<std::string> layers_left(const Network& network) {
  std::vector<std::string> ops;
  for (const graph::Node& node : graph::resolve(graph::Access::graph(network), {}).nodes) ops.push_back(node.op);
  return ops;
}

OnnxWriter doubling_model() {
  OnnxWriter model;
  model.input("x", {any_size, 2}).initializer("two", Tensor({}, {2})).node("Mul", {"x", "two"}, {"y"}).output("y");
  return model;
}

TEST(Onnx, LoadsFromMemoryAndRuns) {
  const Network network = doubling_model().load();
  ASSERT_EQ(network.inputs().size(), 1U);
  EXPECT_EQ(network.inputs()[0].shape, (Shape{any_size, 2}));
  Engine engine(network, context(), Options().shape("x", {2, 2}));
  EXPECT_EQ(values_of(engine.run({ramp({2, 2})})[0]), (Floats{0, 2, 4, 6}));
}

TEST(Onnx, AnInitialiserListedAsAnInputIsAConstant) {
  EXPECT_EQ(doubling_model().input("two", {}).load().inputs().size(), 1U);
}

TEST(Onnx, SortsNodesAndIgnoresThoseThatNoOutputNeeds) {
  OnnxWriter model;
  model.input("x", {2}).node("Neg", {"a"}, {"y"}).node("Abs", {"x"}, {"a"}).node("Unheard", {"x"}, {"z"}).output("y");
  EXPECT_EQ(result_of(model, Tensor({2}, {-1, 2})), (Floats{-1, -2}));
}

TEST(Onnx, OneErrorListsEveryUnsupportedNode) {
  OnnxWriter model;
  model.input("x", {1, 1, 4, 4}).input("sizes", {400}, DataType::int64);
  model.node("Reshape", {"x", "sizes"}, {"first"}).node("Det", {"first"}, {"second"});
  model.node("Warp", {"second"}, {"third"}, {}, "my.domain");
  model.initializer("pads", Tensor::from_integers({2}, {1, 1}));
  model.node("Pad", {"third", "pads"}, {"fourth"}, {{"mode", "sideways"}}).output("fourth");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported,
                         {"Reshape \"first\": input 1 must be a constant", "Det \"second\"", "my.domain.Warp \"third\"",
                          "custom_operator", "Pad \"fourth\"", "sideways"},
                         [&] { model.load(); }));
}

std::string refusal_of(OnnxWriter& model) {
  try {
    model.load();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

TEST(Onnx, RefusalsGroupByOperator) {
  OnnxWriter model;
  model.input("p0", {2}).initializer("pads", Tensor::from_integers({2}, {1, 1}));
  for (int i = 1; i <= 30; ++i) {
    const std::string number = std::to_string(i);
    model.node("Det", {"p" + std::to_string(i - 1)}, {"d" + number});
    model.node("Pad", {"d" + number, "pads"}, {"p" + number}, {{"mode", i < 3 ? "odd" : "odd" + number}});
  }
  const std::vector<std::string> lines = split(refusal_of(model.output("p30")), "\n");
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_EQ(lines[1], R"(  Det "d1", "d2", "d3" and 27 more: this operator is not supported)");
  EXPECT_TRUE(lines[2].starts_with(R"(  Pad "p1", "p2": mode "odd")")) << lines[2];
  EXPECT_EQ(lines[5], R"(  Pad "p5", "p6", "p7" and 23 more: these have other faults)");
}

TEST(Onnx, AdvisesACustomOperatorOnlyInADomainOfTheUsers) {
  for (const std::string domain : {"", "ai.onnx.ml", "com.microsoft", "com.microsoft.nchwc", "my.domain"}) {
    OnnxWriter model;
    const std::string refusal = refusal_of(model.input("x", {2}).node("Odd", {"x"}, {"y"}, {}, domain).output("y"));
    EXPECT_EQ(contains(refusal, "custom_operator"), domain == "my.domain") << refusal;
    EXPECT_EQ(contains(refusal, "ONNX Runtime"), domain.starts_with("com.")) << refusal;
  }
}

TEST(Onnx, RefusesA4dConvolutionBeforeSizesAreKnown) {
  OnnxWriter model;
  model.input("x", {any_size, 1, 2, 2, 2, 2}).initializer("w", ramp({1, 1, 2, 2, 2, 2}));
  model.node("Conv", {"x", "w"}, {"y"}).output("y");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"Conv \"y\"", "3 axes"}, [&] { model.load(); }));
}

TEST(Onnx, RefusesInputsOfOtherTypes) {
  OnnxWriter model;
  model.input("x", {1}, static_cast<DataType>(8)).node("Identity", {"x"}, {"y"}).output("y");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"input \"x\"", "string"}, [&] { model.load(); }));
}

TEST(Onnx, InputsCanBecomeConstants) {
  OnnxWriter model;
  model.input("x", {4}).input("sizes", {2}, DataType::int64).node("Reshape", {"x", "sizes"}, {"y"}).output("y");
  const Tensor sizes = Tensor::from_integers({2}, {2, -1});
  for (const OnnxOptions& options : {OnnxOptions().constant("sizes", sizes), OnnxOptions().constant(1, sizes)}) {
    EXPECT_EQ(reference(model.load(options), {ramp({4})})[0].shape(), (Shape{2, 2}));
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no input called \"size\""},
                         [&] { model.load(OnnxOptions().constant("size", sizes)); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"no input number 2"},
                         [&] { model.load(OnnxOptions().constant(2, sizes)); }));
}

TEST(Onnx, RunsACustomOperatorWithItsOwnShader) {
  OnnxWriter model;
  model.input("x", {1, 1, 1, 3}).node("Shift", {"x"}, {"y"}, {{"by", 5.0F}}, "my.domain").output("y");
  const auto shift = [](const std::map<std::string, Attribute>& attributes) {
    return CustomLayer("Shift", "vec4 compute(int x, int y, int s, int n) { return fetch_input0(x, y, s, n) + by; }")
        .constant("by", std::get<float>(attributes.at("by")));
  };
  Engine engine(model.load(OnnxOptions().custom_operator("my.domain", "Shift", shift)), context());
  EXPECT_EQ(values_of(engine.run({ramp({1, 1, 1, 3})})[0]), (Floats{5, 6, 7}));
}

TEST(Onnx, ShapeArithmeticFoldsExactlyInInt64) {
  constexpr std::int64_t huge = (std::int64_t{1} << 60) + 1;
  OnnxWriter model;
  model.input("x", {3, 4}).initializer("huge", Tensor::from_integers({}, {huge}));
  model.node("Shape", {"x"}, {"sizes"}).node("Add", {"sizes", "huge"}, {"y"}).output("y");
  EXPECT_TRUE(layers_left(model.load()).empty());
  EXPECT_EQ(reference(model.load(), {ramp({3, 4})})[0].integers()[1], huge + 4);
}

TEST(Onnx, QuantisingAndDequantisingSaturatesAndRoundsWithNoIntegerType) {
  OnnxWriter model;
  model.input("x", {1, 3}).initializer("scale", Tensor({}, {0.5F}));
  model.initializer("zero", Tensor({}, {-128}).cast(DataType::int8));
  model.node("QuantizeLinear", {"x", "scale", "zero"}, {"q"}).node("Transpose", {"q"}, {"moved"});
  model.node("DequantizeLinear", {"moved", "scale", "zero"}, {"y"}).output("y");
  EXPECT_EQ(layers_left(model.load()), (std::vector<std::string>{"Div", "Clip", "Round", "Mul", "Transpose"}));
  EXPECT_EQ(result_of(model, Tensor({1, 3}, {-3, 1.25F, 500})), (Floats{0, 1, 127.5F}));
}

TEST(Onnx, AQuantisedOutputIsRoundedToEven) {
  OnnxWriter model;
  model.input("x", {4}).initializer("scale", Tensor({}, {2})).node("QuantizeLinear", {"x", "scale"}, {"y"}).output("y");
  const Tensor output = reference(model.load(), {Tensor({4}, {-3, 1, 3, 900})})[0];
  EXPECT_EQ(output.type(), DataType::uint8);
  EXPECT_EQ(values_of(output), (Floats{0, 0, 2, 255}));
}

TEST(Onnx, OldBroadcastsLineUpWithTheirAxis) {
  OnnxWriter model(6);
  model.input("x", {1, 2, 2}).initializer("b", Tensor({2}, {10, 20}));
  model.node("Add", {"x", "b"}, {"y"}, {{"broadcast", 1}, {"axis", 1}}).output("y");
  EXPECT_EQ(result_of(model, ramp({1, 2, 2})), (Floats{10, 11, 22, 23}));
}

TEST(Onnx, RefusesBrokenGraphs) {
  OnnxWriter cycle;
  cycle.node("Neg", {"b"}, {"a"}).node("Neg", {"a"}, {"b"}).output("b");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"cycle"}, [&] { cycle.load(); }));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_file, {"nothing gives", "\"z\""}, [] { doubling_model().output("z").load(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"two nodes", "\"y\""},
                         [] { doubling_model().node("Neg", {"x"}, {"y"}).load(); }));
}

TEST(Onnx, RefusesEveryTruncation) {
  const std::string bytes = doubling_model().bytes();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"the model in memory"}, [&] {
      load_onnx(onnx::bytes_of(bytes).first(size));
    })) << size;
  }
}

TEST(Onnx, AnyChangedByteGivesAModelOrAnError) {
  const std::string original = doubling_model().bytes();
  int refused = 0;
  for (std::size_t i = 0; i < original.size() * 8; ++i) {
    std::string bytes = original;
    bytes[i / 8] = static_cast<char>(bytes[i / 8] ^ (1 << (i % 8)));
    try {
      load_onnx(onnx::bytes_of(bytes));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(Onnx, ChecksSizesBeforeItAllocates) {
  const auto load_claiming = [](const Shape& shape) {
    OnnxWriter().encoded_initializer(tensor_proto_header("w", shape, DataType::float32)).output("w").load();
  };
  EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"\"w\"", "but it has 0"}, [&] { load_claiming({1 << 30}); }));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"\"w\"", "limit"}, [&] { load_claiming({1 << 30, 1 << 30}); }));

  OnnxWriter model;
  model.initializer("one", Tensor({}, {1})).initializer("sizes", Tensor::from_integers({1}, {1 << 30}));
  model.node("Expand", {"one", "sizes"}, {"a"}).node("ConstantOfShape", {"sizes"}, {"b"}).output("a").output("b");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"Expand", "ConstantOfShape", "limit"}, [&] { model.load(); }));
}

TEST(Onnx, LoadsADeepGraphButNotOnePastTheLimit) {
  const auto chain = [](std::size_t depth) {
    OnnxWriter model;
    for (std::size_t i = depth; i > 0; --i) model.node("Relu", {std::to_string(i - 1)}, {std::to_string(i)});
    return model.input("0", {1, 4}).output(std::to_string(depth));
  };
  EXPECT_EQ(layers_left(chain(50'000).load()).size(), 50'000U);
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"limit", "nodes"}, [&] { chain(onnx::max_nodes + 1).load(); }));
}

}  // namespace
}  // namespace texelnet::test
