// With no options, a tensor or a weight has fewer than 32 bits only where that loses nothing, and then it always has.

#include <nlohmann/json.hpp>

#include "support/planning.hpp"

namespace texelnet::test {
namespace {

constexpr Tolerance to_the_last_bits{.fp32 = 1e-5};  // Rounding the weights to halves would give 1e-4.

template <class Change>
Tensor changed(const Tensor& tensor, const Change& change) {
  std::vector<float> values = values_of(tensor);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = change(values[i], static_cast<int>(i));
  return {tensor.shape(), values};
}

// Unlike random_tensor()'s, these need all 32 bits.
Tensor fine_tensor(const Shape& shape, unsigned seed = 1) {
  return changed(random_tensor(shape, -1, 1, seed), [](float value, int /*i*/) { return value * 0.777F; });
}

nlohmann::json json_report(const Network& network, const Options& options = Options()) {
  return nlohmann::json::parse(Engine(network, context(), options).report());
}

std::vector<std::string> storages_of(const Network& network, const Options& options = Options()) {
  std::vector<std::string> found;
  for (const auto& pass :
       json_report(network, Options(options).hint("device.renderer", "Mali-G57")).value("passes", nlohmann::json())) {
    found.push_back(pass["storage"]);
  }
  return found;
}

void expect_right_by_default(const Network& network, const std::vector<Tensor>& inputs) {
  expect_matches_reference_in(default_modes(), network, inputs, to_the_last_bits);
}

TEST(DefaultPrecision, Is32BitsUnlessAChoiceIsGiven) {
  const Network network = chain({1, 4, 3, 3}, [](const Value& x) { return x.then(same_conv(4, 4)); });
  const std::string nothing = R"({"version": 1, "tensors": [], "weights": []})";
  EXPECT_EQ(json_report(network)["precision"], "fp32");
  EXPECT_EQ(storages_of(network), std::vector<std::string>{"fp32"});
  EXPECT_EQ(storages_of(network, Options().precision_choice(nothing)), std::vector<std::string>{"fp16"});
  EXPECT_EQ(json_report(network, Options().precision(Precision::fp32).precision_choice(nothing))["precision"], "fp32");
}

TEST(DefaultPrecision, HoldsWeightsIn16BitsIfThatIsExact) {
  const Shape shape{16, 32, 3, 3};
  const int row = 32 * 9;
  const Tensor fine = fine_tensor(shape);
  const auto through = [](const Tensor& tensor, DataType type) { return tensor.cast(type).cast(DataType::float32); };
  const auto quantised = [&](const auto& scale) {
    return changed(fine, [&](float value, int i) { return std::round(value * 163) * scale(i / row); });
  };
  const std::map<std::string, Tensor> forms{
      {"halves", through(changed(fine, [](float value, int i) { return i % 7 == 0 ? value * 1e-6F : value; }),
                         DataType::float16)},
      {"bfloats", through(changed(fine, [](float value, int i) { return i % 2 == 0 ? value * 1e-20F : value; }),
                          DataType::bfloat16)},
      {"integers", quantised([](int /*output*/) { return 1.0F; })},
      {"one scale", quantised([](int /*output*/) { return 0.0123F; })},
      {"a scale each", quantised([](int output) { return 0.0123F / static_cast<float>(output + 1); })}};

  const Tensor input = fine_tensor({1, 32, 4, 5}, 2);
  const auto network_with = [&](const Tensor& weights) {
    const BatchNormalization norm(fine_tensor({16}, 3), filled({16}, 0), filled({16}, 0), filled({16}, 1));
    return chain(input.shape(), [&](const Value& x) { return x.then(Conv(weights).pad(1)).then(norm); });
  };
  const auto bytes_with = [&](const Tensor& weights) {
    return json_report(network_with(weights), Options().hint("conv.weights", "texture"))["totals"]["constant_bytes"]
        .get<double>();
  };
  EXPECT_GE(bytes_with(fine), 4.0 * fine.size());
  for (const auto& [name, weights] : forms) {
    SCOPED_TRACE(name);
    EXPECT_LT(bytes_with(weights), 2.1 * weights.size());
    expect_right_by_default(network_with(weights), {input});
  }

  // One weight that does not fit is enough.
  const Tensor nearly =
      changed(forms.at("integers"), [](float value, int i) { return i == 4000 ? 0.1234567F : value; });
  EXPECT_GE(bytes_with(nearly), 4.0 * fine.size());
}

TEST(DefaultPrecision, KeepsATinyWeightThatMeetsALargeInput) {
  const Tensor weights({1, 4}, {1, 0x1p-40F, 0, -2});
  const Tensor input({1, 4}, {1, 0x1p42F, 5, 1});
  expect_right_by_default(network_of(Gemm(weights).transposed(), {input}), {input});
}

TEST(DefaultPrecision, HoldsTablesIn16BitsIfThatIsExact) {
  const Tensor fine = fine_tensor({64, 32});
  const Tensor ids = Tensor::from_integers({3}, {5, 63, 0});
  const Tensor spread =
      changed(fine, [](float value, int i) { return value * std::pow(10.0F, static_cast<float>(-i % 30)); });
  const Tensor steps = changed(fine, [](float value, int /*i*/) { return std::round(value * 100) * 0.37F; });
  for (const Tensor& table : {fine.cast(DataType::float16), spread.cast(DataType::bfloat16), steps}) {
    const Network network = network_of(Gather(0).operand(0, table.cast(DataType::float32)), {ids});
    EXPECT_EQ(json_report(network)["totals"]["constant_bytes"], 2 * fine.size());
    expect_matches_reference_in(default_modes(), network, {ids}, exact);
  }
}

TEST(DefaultPrecision, HoldsQuantisedNumbersAndTruthValuesInHalves) {
  const Tensor input = random_tensor({1, 8, 6, 20}, -4, 4);
  const auto quantised = [](const Value& x) {
    return x.then(Mul().operand(1, filled({}, 32)))
        .then(Clip(-100, 155))
        .then(Layer("Round"))
        .then(Mul().operand(1, filled({}, 0.0123F)));
  };
  const Network network = chain(input.shape(), [&](const Value& x) {
    return quantised(x).then(Relu()).then(MaxPool(3).stride(1)).then(Transpose({0, 1, 3, 2}));
  });
  for (const std::string& storage : storages_of(network)) EXPECT_EQ(storage, "fp16");
  expect_matches_reference_in(default_modes(), network, {input}, exact);

  // What is averaged on the way to such numbers has all its bits.
  const Tensor wide =
      changed(filled({1, 4, 16, 16}, 0), [](float /*value*/, int i) { return i / 256 % 2 == 0 ? 3.01563F : 3.01562F; });
  const Network pooled =
      chain(wide.shape(), [&](const Value& x) { return quantised(x.then(AveragePool(8).stride(1))); });
  expect_matches_reference_in(default_modes(), pooled, {wide}, exact);

  EXPECT_EQ(storages_of(network_of(Layer("Less"), {input, input})), std::vector<std::string>{"fp16"});
}

TEST(DefaultPrecision, FollowsAModelThatDeclaresFloat16) {
  const Tensor input = random_tensor({1, 4, 3, 3}).cast(DataType::float16);
  const Network network = network_of(same_conv(4, 4), {input});
  EXPECT_EQ(storages_of(network), std::vector<std::string>{"fp16"});
  EXPECT_EQ(storages_of(network, Options().precision(Precision::fp32)), std::vector<std::string>{"fp32"});
}

TEST(Fp16, KeepsWhatFeedsASine) {
  const Tensor times({2, 1}, {4000.3F, 3210.9F});
  const Tensor frequencies({1, 3}, {0.9991F, 0.3333F, 0.0777F});
  for (const char* op : {"Sin", "Cos"}) {
    const Network network = chain(times.shape(), [&](const Value& x) {
      const Value angles = x.then(MatMul().operand(1, frequencies));
      return angles.then(Concat(1), {angles}).then(Layer(op));
    });
    expect_matches_reference(network, {times}, Options(), {.fp32 = 5e-4});
  }
}

TEST(Fp16, KeepsAStateThatIsAddedTo) {
  Network network;
  const Value x = network.input("x", {1, 4, 2, 2});
  network.output("total", network.input("before", {1, 4, 2, 2}) + x);
  network.output("latest", x.then(Concat(1), {network.input("earlier", {1, 4, 2, 2})}).then(Slice(1, 2, 6)));
  const Options options = Options()
                              .precision(Precision::fp16)
                              .state("total", "before", filled({1, 4, 2, 2}, 4096))
                              .state("latest", "earlier");
  Engine engine(network, context(), options);
  std::vector<Tensor> outputs;
  for (int frame = 0; frame < 3; ++frame) outputs = engine.run({filled({1, 4, 2, 2}, 0.5F)});
  EXPECT_EQ(outputs[0].floats()[0], 4097.5F);
  EXPECT_EQ(storages_of(network, options), (std::vector<std::string>{"fp32", "fp16"})) << "a state that only moves";
}

}  // namespace
}  // namespace texelnet::test
