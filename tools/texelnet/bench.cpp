#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>
#include <sstream>

#include "commands.hpp"
#include "frame_loop.hpp"
#include "inputs.hpp"
#include "models/files.hpp"
#include "progress.hpp"
#include "system/system.hpp"
#include "table.hpp"
#include "tensors.hpp"

namespace texelnet::program {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// From 0 to 1, so integer inputs get zeros, which are valid indices.
std::vector<Tensor> random_inputs(const Engine& engine) {
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run should time the same numbers.
  std::uniform_real_distribution<float> unit;
  std::vector<Tensor> inputs;
  for (const TensorInfo& input : engine.inputs()) {
    std::vector<float> values(element_count(input.shape));
    for (float& value : values) value = unit(random);
    inputs.push_back(Tensor(input.shape, std::move(values)).cast(input.type));
  }
  return inputs;
}

// In milliseconds, sorted.
std::vector<double> time_frames(FrameLoop& frames, const BenchFlags& flags) {
  Progress progress("Timing");
  std::vector<double> times;
  frames.run_ahead(flags.engine.in_flight - 1);
  for (int frame = -flags.warmup; frame < flags.runs; ++frame) {
    const Clock::time_point start = Clock::now();
    frames.next();
    if (frame >= 0) times.push_back(milliseconds_since(start));
    progress.show(static_cast<double>(flags.warmup + frame + 1) / (flags.warmup + flags.runs));
  }
  std::sort(times.begin(), times.end());
  return times;
}

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

// Those that run a layer.
std::vector<std::string> backends_in(const nlohmann::ordered_json& plan) {
  std::vector<std::string> names;
  for (const auto& partition : plan.at("partitions")) {
    const std::string name = partition.at("backend");
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

void print_timings(const nlohmann::ordered_json& result) {
  const auto number = [&](const char* key) { return result[key].get<double>(); };
  std::cout << "Backends    ";
  for (const auto& name : result["backends"]) std::cout << ' ' << name.get<std::string>();
  if (const std::string renderer = result["renderer"]; !renderer.empty()) {
    std::cout << "\nRenderer     " << renderer << (result["software"] == true ? ", a software rasteriser" : "");
  }
  std::cout << std::fixed << std::setprecision(2) << "\nFrame        " << number("median_ms") << " ms median, "
            << number("min_ms") << " ms at best, " << number("p90_ms") << " ms at the 90th percentile"
            << "\nRate         " << number("fps") << " frames a second, over " << result["runs"] << " frames in "
            << result["precision"].get<std::string>() << "\nFirst frame  " << number("first_frame_ms")
            << " ms from loading the model\nDraws        " << result["draws"] << std::setprecision(1)
            << "\nMemory       " << number("texture_bytes") / 1e6 << " MB of textures, "
            << number("peak_rss_bytes") / 1e6 << " MB in this process at its peak\n";
}

}  // namespace

void print_profile(const nlohmann::ordered_json& profile) {
  const auto fixed = [](double number, int digits) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(digits) << std::setw(8) << number;
    return text.str();
  };
  Table rows{{"Layer", "Operator", "Shape", "Variant", "      ms", " GFLOP/s"}};
  for (const auto& pass : profile["passes"]) {
    const double rate = pass["gflop_per_s"].is_number() ? pass["gflop_per_s"].get<double>() : 0;
    rows.push_back({pass["name"], pass["op"], to_string(pass["shape"].get<Shape>()), pass["variant"],
                    fixed(pass["ms"], 3), rate > 0 ? fixed(rate, 1) : ""});
  }
  std::cout << "\nEach pass alone, by the " << (profile["timer"] == "gpu" ? "GPU" : "CPU") << "'s clock:\n";
  print_table(rows);
}

int bench(BenchFlags flags) {
  const std::unique_ptr<HostGl> host = flags.textures ? std::make_unique<HostGl>(flags.engine.api) : nullptr;
  const std::optional<Context> context = host ? host->context() : open_context(flags.engine);
  const Clock::time_point start = Clock::now();
  Network network = load_network(flags.model, flags.engine);
  const bool leaves_inputs_to_us = flags.inputs.empty() && flags.engine.shapes.empty() && flags.engine.states.empty();
  if (leaves_inputs_to_us && is_language_model(network)) return bench_language_model(network, context, flags);
  std::vector<Tensor> inputs =
      flags.inputs.empty() ? std::vector<Tensor>()
                           : load_inputs(network, flags, models::read_metadata(flags.model, flags.engine.signature));
  Engine engine = build_engine(network, context, flags.engine, inputs);
  network = Network();
  if (inputs.empty()) inputs = random_inputs(engine);
  FrameLoop frames(engine, inputs, host.get(), flags.engine.states);
  frames.next();
  const double first_frame_ms = milliseconds_since(start);
  const auto plan = nlohmann::ordered_json::parse(engine.report());
  std::vector<std::string> others = backends_in(plan);
  std::erase_if(others, [](const std::string& name) { return name == "gl" || name == "host"; });
  if (flags.profile && !others.empty()) {
    throw std::runtime_error("--profile needs the gl backend to run every layer");
  }
  const std::vector<double> times = time_frames(frames, flags);

  const auto device =
      context && !plan.at("renderer").get<std::string>().empty()
          ? nlohmann::ordered_json::parse(context->report())
          : nlohmann::ordered_json{{"renderer", ""}, {"vendor", ""}, {"gl_version", ""}, {"software", false}};
  nlohmann::ordered_json result{
      {"version", 1},
      {"fps", 1000 * flags.runs / std::accumulate(times.begin(), times.end(), 0.0)},
      {"median_ms", quantile(times, 0.5)},
      {"min_ms", times.front()},
      {"p90_ms", quantile(times, 0.9)},
      {"first_frame_ms", first_frame_ms},
      {"runs", flags.runs},
      {"in_flight", flags.engine.in_flight},
      {"textures", flags.textures},
      {"precision", plan.at("precision")},
      {"precision_choice", plan.at("precision_choice")},
      {"arithmetic", plan.at("arithmetic")},
      {"limits", plan.at("limits")},
      {"draws", plan.at("totals").at("draws")},
      {"texture_bytes", plan.at("totals").at("texture_bytes")},
      {"peak_rss_bytes", os::peak_memory_bytes()},
      {"backends", backends_in(plan)},
      {"renderer", device.at("renderer")},
      {"vendor", device.at("vendor")},
      {"gl_version", device.at("gl_version")},
      {"software", device.at("software")},
  };
  if (flags.profile) result["profile"] = nlohmann::ordered_json::parse(engine.profile(inputs));
  if (flags.json) {
    std::cout << result.dump(2) << '\n';
  } else {
    print_timings(result);
    if (flags.engine.has("precision", "auto")) print_precision_choice(engine);
    if (flags.profile) print_profile(result["profile"]);
  }
  return 0;
}

}  // namespace texelnet::program
