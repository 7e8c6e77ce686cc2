#include "support/support.hpp"

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/half.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"
#include "graph/evaluate.hpp"
#include "graph/graph.hpp"
#include "graph/resolve.hpp"

namespace texelnet::test {
namespace {

Context make_context() {
  const char* setting = std::getenv("TEXELNET_TEST_CONTEXT");
  const std::string kind = setting != nullptr ? setting : "";
  if (kind == "gles") return Context::headless(Api::gles);
  if (kind == "desktop") return Context::headless(Api::desktop);
  if (kind == "hidden_window") return Context::hidden_window(Api::desktop);
  require(kind.empty(), "TEXELNET_TEST_CONTEXT is gles, desktop or hidden_window, not ", kind);
  return Context::headless();
}

double root_mean_square(const std::vector<float>& values) {
  double sum = 0;
  for (const double value : values) sum += std::isfinite(value) ? value * value : 0;
  return std::sqrt(sum / static_cast<double>(std::max<std::size_t>(values.size(), 1)));
}

}  // namespace

const Context& context() {
  static const Context shared = make_context();
  return shared;
}

Tensor random_tensor(const Shape& shape, float low, float high, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(element_count(shape));
  for (float& value : values) {
    value = from_half(to_half(low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F));
  }
  return {shape, std::move(values)};
}

Tensor ramp(const Shape& shape) {
  std::vector<float> values(element_count(shape));
  std::iota(values.begin(), values.end(), 0.0F);
  return {shape, std::move(values)};
}

Tensor filled(const Shape& shape, float value) { return {shape, std::vector<float>(element_count(shape), value)}; }

std::vector<float> values_of(const Tensor& tensor) {
  const Tensor floats = tensor.cast(DataType::float32);
  return {floats.floats().begin(), floats.floats().end()};
}

Network network_of(const Layer& layer, const std::vector<Tensor>& inputs) { return network_of_each({layer}, inputs); }

Network network_of_each(const std::vector<Layer>& layers, const std::vector<Tensor>& inputs) {
  Network network;
  std::vector<Value> values;
  values.reserve(inputs.size());
  for (const Tensor& input : inputs) {
    values.push_back(network.input(text("input", values.size()), input.shape(), input.type()));
  }
  int count = 0;
  for (const Layer& layer : layers) {
    for (const Value& result : values[0].then_all(layer, {values.begin() + 1, values.end()})) {
      network.output(text("output", count++), result);
    }
  }
  return network;
}

std::vector<Tensor> reference(const Network& network, const std::vector<Tensor>& inputs) {
  const graph::Graph& described = graph::Access::graph(network);
  std::map<std::string, Shape> shapes;
  for (std::size_t i = 0; i < described.inputs.size(); ++i) shapes[described.inputs[i].name] = inputs.at(i).shape();
  return evaluate_outputs(graph::Access::graph(network), inputs);
}

Tensor reference(const Layer& layer, const std::vector<Tensor>& inputs) {
  return reference(network_of(layer, inputs), inputs)[0];
}

std::vector<Mode> modes_of(const std::string& renderer, const Options& options) {
  std::vector<Mode> all;
  for (const Precision precision : {Precision::fp32, Precision::fp16}) {
    const std::string name = text(precision == Precision::fp32 ? "fp32 " : "fp16 ", renderer);
    const Options common =
        Options(options).precision(precision).hint("device.renderer", renderer).hint("debug.poison", "1");
    all.push_back({name, common, precision});
    all.push_back({name + " unblended", Options(common).hint("device.blends_fp32", "0"), precision});
    all.push_back({name + " es30-min", Options(common).limits(Limits::es30_min), precision});
  }
  return all;
}

std::vector<Mode> modes(const Options& options) {
  std::vector<Mode> all;
  for (const char* renderer : {"", "Mali-G57", "Adreno (TM) 630"}) {
    for (Mode& mode : modes_of(renderer, options)) all.push_back(std::move(mode));
  }
  return all;
}

std::vector<Mode> default_modes() {
  const Options poisoned = Options().hint("debug.poison", "1");
  std::vector<Mode> all{{"default es30-min", Options(poisoned).limits(Limits::es30_min), Precision::fp32}};
  for (const char* renderer : {"", "Mali-G57", "Adreno (TM) 630"}) {
    all.push_back({text("default ", renderer), Options(poisoned).hint("device.renderer", renderer), Precision::fp32});
  }
  return all;
}

std::vector<std::pair<Mode, std::vector<Tensor>>> run_in_each(const std::vector<Mode>& modes, const Network& network,
                                                              const std::vector<Tensor>& inputs) {
  std::vector<Engine> engines;  // The context keeps a program only while an engine holds it.
  std::vector<std::pair<Mode, std::vector<Tensor>>> results;
  for (const Mode& mode : modes) {
    try {
      results.emplace_back(mode, engines.emplace_back(network, context(), mode.options).run(inputs));
    } catch (const Error& error) {
      ADD_FAILURE() << "in " << mode.name << ": " << error.what();
    }
  }
  return results;
}

testing::AssertionResult is_close(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.shape() != expected.shape() || actual.type() != expected.type()) {
    return testing::AssertionFailure() << text("got ", actual.type(), " ", actual.shape(), ", expected ",
                                               expected.type(), " ", expected.shape());
  }
  const std::vector<float> got = values_of(actual);
  const std::vector<float> wanted = values_of(expected);
  const double typical = root_mean_square(wanted);
  const std::vector<Index> got_integers = integers_of(actual);
  const std::vector<Index> wanted_integers = integers_of(expected);
  const auto agrees = [&](std::size_t i) {
    if (!is_floating(expected.type())) return got_integers[i] == wanted_integers[i];
    if (!std::isfinite(wanted[i])) return std::isnan(wanted[i]) ? std::isnan(got[i]) : got[i] == wanted[i];
    return std::abs(double{got[i]} - wanted[i]) <= tolerance * (std::abs(wanted[i]) + typical);
  };
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!agrees(i) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong << " of " << to_string(actual.shape()) << " are wrong; element " << first
                                     << " is " << got[first] << ", not " << wanted[first];
}

void expect_matches_reference(const Network& network, const std::vector<Tensor>& inputs, const Options& options,
                              Tolerance tolerance) {
  expect_matches_reference_in(modes(options), network, inputs, tolerance);
}

void expect_matches_reference_in(const std::vector<Mode>& modes, const Network& network,
                                 const std::vector<Tensor>& inputs, Tolerance tolerance) {
  const std::vector<Tensor> expected = reference(network, inputs);
  std::string what;
  for (const graph::Node& node : graph::Access::graph(network).nodes) what += node.op + " ";
  for (const Tensor& input : inputs) what += text(input.shape(), " ");
  SCOPED_TRACE(what);

  for (const auto& [mode, actual] : run_in_each(modes, network, inputs)) {
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(is_close(actual[i], expected[i], tolerance.of(mode.precision)))
          << "in " << mode.name << ", output " << i;
    }
  }
}

void expect_matches_reference(const Network& network, const Options& options, Tolerance tolerance) {
  std::vector<Tensor> inputs;
  for (const TensorInfo& input : network.inputs()) {
    inputs.push_back(random_tensor(input.shape, -1, 1, 100 + static_cast<unsigned>(inputs.size())).cast(input.type));
  }
  expect_matches_reference(network, inputs, options, tolerance);
}

void expect_matches_reference(const Layer& layer, const Shape& shape, const Options& options, Tolerance tolerance) {
  expect_matches_reference_on(layer, {random_tensor(shape, -1, 1, 100)}, options, tolerance);
}

void expect_matches_reference(const Layer& layer, const Shape& first, const Shape& second, const Options& options,
                              Tolerance tolerance) {
  expect_matches_reference_on(layer, {random_tensor(first, -1, 1, 100), random_tensor(second, -1, 1, 101)}, options,
                              tolerance);
}

void expect_matches_reference_on(const Layer& layer, const std::vector<Tensor>& inputs, const Options& options,
                                 Tolerance tolerance) {
  expect_matches_reference(network_of(layer, inputs), inputs, options, tolerance);
}

nlohmann::json report_of(const Engine& engine) { return nlohmann::json::parse(engine.report()); }

int builds_of(const Engine& engine) { return report_of(engine).at("builds"); }

unsigned random_graph_count() {
  const char* count = std::getenv("TEXELNET_RANDOM_GRAPHS");
  return count != nullptr ? std::stoul(count) : 12;
}

testing::AssertionResult fails_with(ErrorCode code, const std::vector<std::string>& words,
                                    const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() != code) {
      return testing::AssertionFailure() << "\"" << message << "\" has code " << static_cast<int>(error.code());
    }
    for (const std::string& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "\"" << message << "\" lacks \"" << word << "\"";
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace texelnet::test
