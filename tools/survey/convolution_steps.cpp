#include "survey/convolution_steps.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "survey/compare.hpp"
#include "survey/seeded.hpp"
#include "texelnet/layers.hpp"

namespace texelnet::survey {
namespace {

// A convolution whose output has the shape of its input, so that it can be chained.
struct Probe {
  int channels;
  int size;
  int kernel;
  int groups = 1;

  std::string name() const {
    const std::string window = std::to_string(kernel) + "x" + std::to_string(kernel);
    return (groups > 1 ? "depthwise " : "") + window + " on " + to_string(Shape{channels, size, size});
  }
};

// A layer's time is the difference between two chains of it. That leaves out the upload, the readback and the wait,
// and needs no timer query, which browsers withhold and phones get wrong.
constexpr int short_chain = 2;

struct Effort {
  int long_chain;
  double seconds;  // Of timing each chain.
};

// From large shallow maps to small deep ones. The last is so small that its time is mostly that of a draw.
std::vector<Probe> probes(bool quick) {
  if (quick) return {{32, 28, 3}, {96, 28, 3, 96}};
  return {{64, 56, 3},  {256, 14, 3},     {128, 56, 1},      {512, 7, 1}, {16, 256, 3},
          {12, 128, 9}, {32, 112, 3, 32}, {384, 14, 3, 384}, {8, 8, 1}};
}

Json hints_of(const char* block, const char* weights, const char* taps) {
  return {{"conv.block", block}, {"conv.weights", weights}, {"conv.taps", taps}};
}

// The default comes first, and then the likeliest winners, in case time runs out.
std::vector<Json> hint_sets(bool quick) {
  std::vector<Json> sets{Json::object()};
  if (quick) return {sets[0], hints_of("2x1", "texture", "1"), hints_of("2x2", "uniform", "3")};
  for (const auto& [block, taps] : {std::pair{"2x2", "1"},
                                    {"4x1", "1"},
                                    {"1x1", "1"},
                                    {"1x4", "3"},
                                    {"2x4", "1"},
                                    {"4x2", "1"},
                                    {"2x2", "3"},
                                    {"2x1", "3"}}) {
    for (const char* weights : {"texture", "uniform"}) sets.push_back(hints_of(block, weights, taps));
  }
  return sets;
}

// The picture is a constant and only its last column is read back, so that a frame moves little data.
Network chain_of(const Probe& probe, int layers) {
  Seeded seeded;
  const Tensor picture = seeded.uniform({1, probe.channels, probe.size, probe.size}, -1, 1);
  const Tensor filter = seeded.filter({probe.channels, probe.channels / probe.groups, probe.kernel, probe.kernel}, 2);
  Network network;
  Value x = network.input("offset", {1, 1, 1, 1}) + network.constant(picture);
  for (int layer = 0; layer < layers; ++layer) {
    x = x.then(Clip(0, 6)).then(Conv(filter).pad(probe.kernel / 2).groups(probe.groups));
  }
  network.output("column", x.then(Slice(3, -1, probe.size)));
  return network;
}

Json last_convolution_of(const Engine& engine) {
  const Json passes = Json::parse(engine.report()).at("passes");
  return *std::find_if(passes.rbegin(), passes.rend(), [](const Json& pass) { return pass.at("op") == "Conv"; });
}

// `standard` is the first result for this probe, which is its default's. Every later one must agree with it.
void time_probe(const Probe& probe, const Json& hints, Effort effort, Tensor& standard, const Turn& turn) {
  const std::vector inputs{Tensor({1, 1, 1, 1}, {0.25F})};
  const Options options = gl_options(hints).hint("passes.absorb", "0");
  const Clock::time_point start = Clock::now();
  Engine shorter(chain_of(probe, short_chain), turn.context, options);
  const Tensor result = shorter.run(inputs)[0];
  const double first_frame_ms = 1000 * seconds_since(start);
  if (!standard) standard = result;
  require_small(error_of(result, standard), "the default variant");

  Engine longer(chain_of(probe, effort.long_chain), turn.context, options);
  longer.run(inputs);
  const double long_ms = frame_ms(longer, inputs, effort.seconds);
  const double short_ms = frame_ms(shorter, inputs, effort.seconds);
  Json entry{{"name", probe.name()},   {"channels", probe.channels}, {"size", probe.size},
             {"kernel", probe.kernel}, {"groups", probe.groups},     {"hints", hints}};
  const Json pass = last_convolution_of(longer);
  for (const char* key : {"variant", "storage", "draws", "blended_draws", "flops"}) entry[key] = pass.at(key);
  entry.update({{"ms", (long_ms - short_ms) / (effort.long_chain - short_chain)},
                {"short_chain_ms", short_ms},
                {"first_frame_ms", first_frame_ms}});
  turn.report["convolutions"].push_back(entry);
}

std::string described(const Json& hints) {
  std::string words;
  for (const auto& hint : hints.items()) words += " " + hint.key() + "=" + hint.value().get<std::string>();
  return words.empty() ? "" : " with" + words;
}

}  // namespace

Steps convolution_steps(bool quick) {
  const Effort effort = quick ? Effort{6, 0} : Effort{10, 0.1};
  const auto standards = std::make_shared<std::map<std::string, Tensor>>();
  Steps steps;
  for (const Json& hints : hint_sets(quick)) {
    for (const Probe& probe : probes(quick)) {
      steps.push_back({probe.name() + described(hints),
                       [=](const Turn& turn) { time_probe(probe, hints, effort, (*standards)[probe.name()], turn); }});
    }
  }
  return steps;
}

std::optional<Json> fastest_hints(const Json& convolutions) {
  std::map<std::string, double> default_ms;
  std::map<Json, double> extra_ms;
  for (const Json& entry : convolutions) {
    const double ms = entry.at("ms");
    if (entry.at("hints").empty()) {
      default_ms[entry.at("name")] = ms;
    } else if (default_ms.contains(entry.at("name"))) {
      extra_ms[entry.at("hints")] += ms - default_ms[entry.at("name")];
    }
  }
  if (extra_ms.empty()) return std::nullopt;
  const auto is_faster = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::make_optional(std::min_element(extra_ms.begin(), extra_ms.end(), is_faster)->first);
}

}  // namespace texelnet::survey
