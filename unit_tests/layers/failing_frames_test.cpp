// Where the GPU could not give a right result, a frame fails. A network that cannot fail pays nothing for that.

#include <limits>

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

constexpr std::int64_t limit = 1 << 24;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Tensor whole(const Integers& numbers, DataType type = DataType::int64) {
  return Tensor::from_integers({std::ssize(numbers)}, numbers).cast(type);
}

Layer with(const char* op, std::int64_t number) { return Layer(op).operand(1, Tensor::from_integers({}, {number})); }

Layer table_lookup(std::int64_t rows) { return Gather(0).operand(0, ramp({rows})).named("table"); }

template <class Body>
Network applied_to(const Tensor& input, const Body& body) {
  Network network;
  network.output("y", body(network.input("x", input.shape(), input.type())));
  return network;
}

// `good` gives the reference's result, and `bad` an error with these words, after which the engine works on.
template <class Body>
void expect_guarded(const Body& body, const Tensor& good, const Tensor& bad, ErrorCode code,
                    const std::vector<std::string>& words) {
  const Network network = applied_to(good, body);
  const std::vector<Options> forms{Options(), Options().precision(Precision::fp16).hint("device.renderer", "Mali-G57"),
                                   Options().limits(Limits::es30_min)};
  for (const Options& options : forms) {
    Engine engine(network, context(), options);
    EXPECT_TRUE(fails_with(code, words, [&] { engine.run({bad}); }));
    EXPECT_TRUE(is_close(engine.run({good})[0], reference(network, {good})[0], 1e-6));
  }
}

template <class Body>
void expect_too_large(const Body& body, const Integers& good, const Integers& bad, const std::string& culprit) {
  expect_guarded(body, whole(good), whole(bad), ErrorCode::unsupported, {culprit, "16777216"});
}

std::size_t gpu_checks(const Network& network) { return plan_for(network)->lowered().guards.failures.size(); }

TEST(LargeIntegers, FailWhereTheyChangeAResult) {
  const auto hash = [](const Value& x) { return x.then(with("Mul", 31337)).then(with("Mod", 1000).named("rest")); };
  expect_too_large([&](const Value& x) { return hash(x).then(table_lookup(1000)); }, {5, 535}, {5, 536}, "\"rest\"");
  expect_too_large([&](const Value& x) { return hash(x).then(Cast(DataType::float32)); }, {5, 535}, {5, 9999},
                   "\"rest\"");
  expect_too_large([](const Value& x) { return (x * x).then(Cast(DataType::uint8).named("byte")); }, {4095}, {5001},
                   "\"byte\"");
  expect_too_large([](const Value& x) { return (x * x).then(Cast(DataType::float64).named("wide")); }, {4095}, {5001},
                   "\"wide\"");
  expect_too_large(
      [](const Value& x) { return (x * x).then(with("Sub", 25'000'000).named("less")).then(Cast(DataType::float32)); },
      {7, 100'000}, {7, 5001}, "\"less\"");
  expect_too_large([](const Value& x) { return (x * x).then(with("Equal", 25'010'000).named("same")); }, {4}, {5001},
                   "\"same\"");
  expect_too_large([](const Value& x) { return (x * x).then(ArgMax(0).named("best")); }, {3, 4}, {5001, 3}, "\"best\"");
}

TEST(LargeIntegers, AreToldFromTheLastExactOne) {
  const auto pair = [](const Layer& layer) {
    return [=](const Value& x) { return x.then(Slice(0, 0, 1)).then(layer, {x.then(Slice(0, 1, 2))}); };
  };
  expect_too_large(pair(Add()), {limit - 1, 1}, {limit, 1}, "\"y\"");
  expect_too_large(pair(Sub()), {1 - limit, 1}, {-limit, 1}, "\"y\"");
  expect_too_large(pair(Mul()), {4096, 4096}, {97, 172'961}, "\"y\"");
  expect_too_large([](const Value& x) { return x.then(Layer("Abs")).then(ReduceSum()); }, {limit - 2, 1}, {limit, 1},
                   "\"y\"");
}

TEST(LargeIntegers, FailHalfWayThroughASum) {
  const Tensor ones = whole({1, 1, 1}).reshaped({3, 1});
  const std::vector<Layer> sums{ReduceSum(), Layer("CumSum").operand(1, whole({0})), MatMul().operand(1, ones)};
  for (Layer layer : sums) {
    const auto body = [&](const Value& x) { return x.then(layer.named("sum")).then(Cast(DataType::float32)); };
    expect_too_large(body, {limit / 4, 3, -limit / 4}, {limit, 3, -limit}, "\"sum\"");
  }
  expect_too_large([](const Value& x) { return x.then(MatMul().named("dot"), {x.then(Layer("Abs"))}); },
                   {2000, 1, -2000}, {5001, 1, -5001}, "\"dot\"");
}

TEST(LargeIntegers, FailIfTheyWouldWrap) {
  expect_guarded([](const Value& x) { return x.then(Mul().named("square"), {x}).then(Cast(DataType::float32)); },
                 whole({40'000}, DataType::int32), whole({50'000}, DataType::int32), ErrorCode::unsupported,
                 {"\"square\"", "int32"});
}

TEST(LargeIntegers, ServeAsSentinelsAndDivisors) {
  const Tensor input = whole({7, -3, 900});
  const Network network = applied_to(input, [](const Value& x) {
    const Value kept = x.then(with("Greater", 0)).then(Where().operand(2, whole({INT64_MAX})), {x});
    return kept.then(Layer("ReduceMin")).then(with("Mod", 1'000'000'007));
  });
  expect_matches_reference_in(modes_of(""), network, {input});
}

TEST(Integers, FailToBeDividedByZero) {
  const auto body = [](const Value& x) {
    return x.then(Layer("Div").operand(0, whole({9})).named("share")).then(Cast(DataType::float32));
  };
  expect_guarded(body, whole({2, -2}), whole({2, 0}), ErrorCode::invalid_argument, {"\"share\"", "zero"});
}

TEST(Indices, FromAnInputAreCheckedOnTheHost) {
  const auto body = [](const Value& x) { return x.then(Cast(DataType::int64)).then(table_lookup(10)); };
  const Tensor good = whole({9, -10}, DataType::int32);
  for (const std::int64_t bad : {10, -11}) {
    expect_guarded(body, good, whole({0, bad}, DataType::int32), ErrorCode::invalid_argument,
                   {"\"x\" holds " + std::to_string(bad), "\"table\"", "axis of 10"});
  }
  EXPECT_EQ(gpu_checks(applied_to(good, body)), 0U);
}

TEST(Indices, ThatAreComputedAreCheckedOnTheGpu) {
  const Tensor data = ramp({4, 6});
  const auto expect_checked = [](Layer layer, const Shape& shape, const Integers& good, const Integers& bad) {
    const auto body = [&](const Value& x) {
      return x.then(with("Add", 1)).then(Reshape(shape)).then(layer.named("at"));
    };
    expect_guarded(body, whole(good), whole(bad), ErrorCode::invalid_argument, {"\"at\"", "index outside"});
  };
  expect_checked(Gather(1).operand(0, data), {2}, {4, -7}, {5, 0});
  expect_checked(Layer("GatherElements").operand(0, data), {1, 2}, {2, -5}, {0, 3});
  // The row's number would be within the data here, though the column is not.
  expect_checked(Layer("GatherND").operand(0, data), {1, 2}, {2, 4}, {0, 5});
  expect_checked(Layer("ScatterND").operand(0, data).operand(2, filled({1}, 9)), {1, 2}, {2, 4}, {3, 0});
  expect_checked(Layer("ScatterElements").operand(0, data).operand(2, filled({1, 2}, 9)), {1, 2}, {2, -1}, {0, -6});
  expect_checked(Layer("RoiAlign").operand(0, filled({2, 1, 4, 4}, 1)).operand(1, Tensor({1, 4}, {0, 0, 3, 3})), {1},
                 {0}, {1});
}

TEST(Indices, ThatADetectorFindsNeedNoCheck) {
  const auto lookup_of_peaks = [](std::int64_t width) {
    return chain({5, 48 * 40}, [=](const Value& heat) {
      const Value best = heat.then(ArgMax(1));
      const Value row = best.then(with("Div", 40));
      const Value column = best - row.then(with("Mul", 40));
      const Value places = row.then(Concat(1).operand(0, whole({0, 1, 2, 3, 4}).reshaped({5, 1})), {column});
      return places.then(Layer("GatherND").operand(0, ramp({5, 48, width})));
    });
  };
  EXPECT_EQ(gpu_checks(lookup_of_peaks(40)), 0U);
  EXPECT_EQ(gpu_checks(lookup_of_peaks(39)), 1U);

  const Network sampling = chain({9}, [](const Value& x) {
    return x.then(Clip(0, 9.5F)).then(Layer("Floor")).then(Cast(DataType::int64)).then(table_lookup(10));
  });
  EXPECT_EQ(gpu_checks(sampling), 0U);
}

TEST(Nans, InAnInputAreAnErrorWhereALayerCouldLoseThem) {
  for (Layer layer : std::vector<Layer>{Sigmoid(), Relu(), ReduceMax(), Cast(DataType::int32), Softmax(0)}) {
    const auto body = [&](const Value& x) { return (x + x).then(layer.named("loses")); };
    const Network network = applied_to(filled({2}, 0), body);
    Engine engine(network, context());
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"\"x\"", "NaN", "\"loses\""}, [&] {
      engine.run({Tensor({2}, {1, not_a_number})});
    }));
  }
}

TEST(Nans, MayStandForMissingValues) {
  const Tensor input({3}, {1, not_a_number, -2});
  const Network network = applied_to(input, [](const Value& x) {
    const Value is_there = x.then(Layer("IsNaN")).then(Layer("Not"));
    return is_there.then(Where().operand(2, Tensor({}, {0.5F})), {x}).then(Sigmoid());
  });
  expect_matches_reference_in(modes_of(""), network, {input});
}

TEST(Nans, OutlastACastToFewerBits) {
  const Tensor input({2}, {1, not_a_number});
  for (const DataType type : {DataType::float16, DataType::bfloat16}) {
    Engine engine(applied_to(input, [&](const Value& x) { return x.then(Cast(type)); }), context());
    const Tensor output = engine.run({input})[0].cast(DataType::float32);
    EXPECT_EQ(output.floats()[0], 1);
    EXPECT_TRUE(std::isnan(output.floats()[1]));
  }
}

TEST(Nans, ThatALayerMakesGetPastSigmoidAndTanh) {
  const Tensor input({2}, {4, -4});
  for (const Layer& layer : std::vector<Layer>{Sigmoid(), Tanh()}) {
    const Network network = applied_to(input, [&](const Value& x) { return x.then(Layer("Sqrt")).then(layer); });
    expect_matches_reference_in(modes_of(""), network, {input});
  }
}

TEST(Inputs, AreConvertedOnlyIfTheirValuesFit) {
  const auto run = [](DataType type, const Tensor& given) {
    const Network network =
        applied_to(filled({2}, 0).cast(type), [](const Value& x) { return x.then(Cast(DataType::float32)); });
    return values_of(Engine(network, context()).run({given})[0]);
  };
  const auto is_refused = [&](DataType type, const Tensor& given, const char* value) {
    return fails_with(ErrorCode::invalid_argument, {"\"x\"", to_string(type), value}, [&] { run(type, given); });
  };
  EXPECT_TRUE(is_refused(DataType::uint8, Tensor({2}, {1, 0.5F}), "0.5"));
  EXPECT_TRUE(is_refused(DataType::uint8, whole({255, -1}), "-1"));
  EXPECT_TRUE(is_refused(DataType::int8, whole({1, 200}, DataType::uint8), "200"));
  EXPECT_TRUE(is_refused(DataType::int32, Tensor({2}, {1, not_a_number}), "nan"));
  EXPECT_TRUE(is_refused(DataType::int32, whole({1, std::int64_t{1} << 31}), "2147483648"));
  EXPECT_TRUE(is_refused(DataType::boolean, whole({1, 2}), "2"));
  EXPECT_TRUE(is_refused(DataType::float16, Tensor({2}, {1, 70000}), "70000"));
  EXPECT_EQ(run(DataType::uint8, Tensor({2}, {0, 255})), (std::vector<float>{0, 255}));
  EXPECT_EQ(run(DataType::float16, Tensor({2}, {0.1F, 65504})),
            values_of(Tensor({2}, {0.1F, 65504}).cast(DataType::float16)));
}

}  // namespace
}  // namespace texelnet::test
