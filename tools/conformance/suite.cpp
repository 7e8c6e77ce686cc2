#include "conformance/suite.hpp"

#include <cmath>
#include <sstream>

#include "conformance/layer_cases.hpp"
#include "conformance/random_graph.hpp"
#include "texelnet/engine.hpp"
#include "texelnet/error.hpp"

namespace texelnet::conformance {
namespace {

constexpr double fp16_tolerance = 4e-3;

// How far an element may be from the reference, as a fraction of its own size plus the tensor's root mean square.
double tolerance_of(const Case& test, Precision precision) {
  if (precision == Precision::fp32) return 1e-4;
  return test.is_graph ? 2e-2 : fp16_tolerance;
}

// Two frames, so that a backend which keeps or adds to its last result is caught.
Trial trial_of(const LayerCase& test) {
  Trial trial{.network = {}, .frames = {{}, {}}, .hints = test.hints};
  std::vector<Value> inputs;
  unsigned seed = 0;
  for (const Spread& spread : test.inputs) {
    inputs.push_back(trial.network.input("input " + std::to_string(inputs.size()), spread.shape, spread.type));
    for (std::vector<Tensor>& frame : trial.frames) frame.push_back(spread.draw(++seed));
    trial.description += "input: " + to_string(spread.shape) + " " + to_string(spread.type) + "\n";
  }
  int count = 0;
  for (const Value& output : inputs[0].then_all(test.layer, {inputs.begin() + 1, inputs.end()})) {
    trial.network.output(std::to_string(count++), output);
  }
  return trial;
}

// Empty if they agree.
std::string difference(const Tensor& actual, const Tensor& expected, double tolerance) {
  const Tensor got = actual.cast(DataType::float32);
  const Tensor wanted = expected.cast(DataType::float32);
  double squares = 0;
  for (const double value : wanted.floats()) squares += value * value;
  const double typical = std::sqrt(squares / static_cast<double>(wanted.size()));
  const double allowed = expected.type() == DataType::float32   ? tolerance
                         : expected.type() == DataType::float16 ? fp16_tolerance
                                                                : 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const double a = got.floats()[i];
    const double b = wanted.floats()[i];
    if (std::abs(a - b) <= allowed * (std::abs(b) + typical)) continue;
    std::ostringstream out;
    out << "has " << a << " at element " << i << " of " << to_string(actual.shape()) << ", not " << b;
    return out.str();
  }
  return {};
}

std::string first_fault(Engine& engine, const Trial& trial, double tolerance) {
  Engine reference(trial.network, Options().backends("reference"));
  for (std::size_t frame = 0; frame < trial.frames.size(); ++frame) {
    const std::vector<Tensor> expected = reference.run(trial.frames[frame]);
    const std::vector<Tensor> actual = engine.run(trial.frames[frame]);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::string fault = difference(actual[i], expected[i], tolerance);
      if (fault.empty()) continue;
      return "in run " + std::to_string(frame + 1) + ", output " + engine.outputs()[i].name + " " + fault;
    }
  }
  return {};
}

std::string last_line(const std::string& message) {
  return message.substr(message.find_first_not_of(' ', message.rfind('\n') + 1));
}

// Whether the reference stood in for every layer.
bool ran_nothing(const Engine& engine) { return engine.report().find("\"first choice\"") == std::string::npos; }

}  // namespace

std::vector<Case> single_layers() {
  std::vector<Case> cases;
  for (const LayerCase& test : layer_cases()) cases.push_back({test.name, [test] { return trial_of(test); }});
  return cases;
}

std::vector<Case> whole_suite() {
  constexpr unsigned graph_count = 20;
  std::vector<Case> cases = single_layers();
  for (unsigned seed = 1; seed <= graph_count; ++seed) cases.push_back(graph_case(seed));
  return cases;
}

Case graph_case(unsigned seed) {
  const auto make = [seed] {
    RandomGraph graph = random_graph(seed);
    const Tensor other = Spread{graph.inputs[0].shape(), -1, 1}.draw(seed);
    return Trial{std::move(graph.network), {graph.inputs, {other}}, graph.description};
  };
  return {"graph/" + std::to_string(seed), make, true};
}

Result check(const Case& test, const Subject& subject) {
  const Trial trial = test.make();
  Options options = subject.options;
  options.precision(subject.precision).backends(subject.backends + (test.is_graph ? ":reference" : ""));
  for (const auto& [key, value] : trial.hints) options.hint(key, value);
  std::string fault;
  try {
    Engine engine = subject.context ? Engine(trial.network, *subject.context, options) : Engine(trial.network, options);
    if (test.is_graph && ran_nothing(engine)) return {Outcome::declined, "it claims none of the layers"};
    fault = first_fault(engine, trial, tolerance_of(test, subject.precision));
  } catch (const Error& error) {
    fault = error.what();
    if (error.code() == ErrorCode::unsupported) return {Outcome::declined, last_line(fault)};
  }
  if (fault.empty()) return {Outcome::passed};
  return {Outcome::wrong, fault + "\n" + trial.description};
}

}  // namespace texelnet::conformance
