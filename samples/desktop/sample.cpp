#include "desktop/sample.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "system/system.hpp"

namespace sample {

namespace tn = texelnet;

Program::Program(const std::string& name, const std::string& description) : app_(description, name) {
  tn::os::prepare_streams();
  const auto has_equals = [](const std::string& hint) {
    const std::size_t equals = hint.rfind('=');
    return equals == hint.npos || equals == 0 || equals + 1 == hint.size() ? "expected KEY=VALUE" : "";
  };
  app_.add_option("--precision", precision_,
                  "How the GPU stores values (default: fp16, which suits the samples' models)")
      ->check(CLI::IsMember({"fp16", "fp32"}))
      ->group("Engine");
  app_.add_option("--arithmetic", arithmetic_, "How convolutions multiply")
      ->check(CLI::IsMember({"fp16", "fp32"}))
      ->capture_default_str()
      ->group("Engine");
  app_.add_option("--limits", limits_, "es30-min acts as on the weakest OpenGL ES 3.0 device")
      ->check(CLI::IsMember({"device", "es30-min"}))
      ->capture_default_str()
      ->group("Engine");
  app_.add_option("--hint", hints_, "Picks a variant, such as conv.block=2x4; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->check(has_equals)
      ->group("Engine");
  app_.add_option("--runs", runs_, "Runs this many more frames, and prints their median time")
      ->check(CLI::Range(1, 1000000))
      ->group("Engine");
}

void Program::parse(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app_.exit(error) == 0 ? 0 : 2);
  }
}

tn::Options Program::engine_options(Model model) const {
  tn::Options options;
  if (!precision_.empty() || model == Model::the_samples) {
    options.precision(precision_ == "fp32" ? tn::Precision::fp32 : tn::Precision::fp16);
  }
  options.arithmetic(arithmetic_ == "fp32" ? tn::Precision::fp32 : tn::Precision::fp16);
  options.limits(limits_ == "es30-min" ? tn::Limits::es30_min : tn::Limits::device);
  for (const std::string& hint : hints_)
    options.hint(hint.substr(0, hint.rfind('=')), hint.substr(hint.rfind('=') + 1));
  return options;
}

void Program::time_frames(const std::function<void()>& frame) const {
  if (runs_ == 0) return;
  std::vector<double> times(runs_);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    frame();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::printf("median frame time: %.1f ms over %d %s\n", (times[(runs_ - 1) / 2] + times[runs_ / 2]) / 2, runs_,
              runs_ == 1 ? "run" : "runs");
}

tn::Engine build_engine(const tn::Network& network, const tn::Options& options, const std::string& weights_path) {
  const tn::Context context = tn::Context::headless();
  try {
    return {network, context, options};
  } catch (const tn::Error& error) {
    if (error.code() != tn::ErrorCode::invalid_argument) throw;
    throw tn::Error(error.code(), "cannot build the network from " + weights_path + ": " + error.what());
  }
}

int report_failure(const char* program, const std::exception& error) {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  std::fprintf(stderr, "%s: %s\n", program, out_of_memory ? "out of memory" : error.what());
  return 1;
}

}  // namespace sample
