// `texelnet bench` for a decoder with a cache: a prompt, and then token after token.

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "commands.hpp"
#include "progress.hpp"
#include "system/system.hpp"

namespace texelnet::program {
namespace {

using Ids = std::vector<std::int64_t>;

class Text {
 public:
  explicit Text(Engine& engine) : engine_(engine) {}

  // Adds tokens, and gives the seconds until the next is known.
  double add(const Ids& tokens) {
    const std::vector<Tensor> inputs = inputs_for(tokens);
    const auto start = std::chrono::steady_clock::now();
    next = engine_.run(inputs)[0].integers()[0];
    length_ += std::ssize(tokens);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void clear() {
    engine_.reset_state();
    length_ = 0;
  }

  std::vector<Tensor> inputs_for(const Ids& tokens) const {
    std::vector<Tensor> inputs;
    for (const TensorInfo& input : engine_.inputs()) {
      Ids values = input.name == "attention_mask" ? Ids(length_ + tokens.size(), 1) : tokens;
      if (input.name == "position_ids") std::iota(values.begin(), values.end(), length_);
      inputs.push_back(Tensor::from_integers({1, std::ssize(values)}, values));
    }
    return inputs;
  }

  std::int64_t next = 0;

 private:
  Engine& engine_;
  std::int64_t length_ = 0;
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

void print_rates(const nlohmann::ordered_json& result) {
  const auto number = [&](const char* key) { return result[key].get<double>(); };
  std::cout << "Renderer     " << result["renderer"].get<std::string>()
            << (result["software"] == true ? ", a software rasteriser" : "") << std::fixed << std::setprecision(1)
            << "\nPrompt       " << number("prompt_tokens_per_s") << " tokens a second, for " << result["prompt_tokens"]
            << " at once\nGenerating   " << number("tokens_per_s") << " tokens a second, over " << result["runs"]
            << " tokens in " << result["precision"].get<std::string>() << "\nFirst token  " << number("first_frame_ms")
            << " ms from building the engine\nDraws        " << result["draws"] << " for a token\nMemory       "
            << number("weight_bytes") / 1e6 << " MB of weights, " << number("peak_rss_bytes") / 1e6
            << " MB in this process at its peak\n";
}

}  // namespace

bool is_language_model(const Network& network) {
  const std::vector<TensorInfo> inputs = network.inputs();
  const auto is_cache = [](const TensorInfo& input) { return input.name.starts_with("past"); };
  const auto is_known = [&](const TensorInfo& input) {
    return is_cache(input) || input.name == "input_ids" || input.name == "attention_mask" ||
           input.name == "position_ids";
  };
  return std::any_of(inputs.begin(), inputs.end(), is_cache) && std::all_of(inputs.begin(), inputs.end(), is_known);
}

int bench_language_model(const Network& network, const std::optional<Context>& context, const BenchFlags& flags) {
  if (flags.textures) throw std::runtime_error("--textures is for pictures, and this is a language model");
  const auto start = std::chrono::steady_clock::now();
  const Options options = options_for(flags.engine);
  Engine engine = context ? Engine(network.decoder(1), *context, options) : Engine(network.decoder(1), options);
  Text text(engine);
  const Ids prompt(flags.prompt, 1);
  Progress progress("Timing");
  text.add(prompt);
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;

  std::vector<double> of_prompts;
  for (int round = 0; round < std::min(flags.runs, 3); ++round) {
    text.clear();
    of_prompts.push_back(text.add(prompt));
  }
  // The median leaves out the few tokens for which the engine builds.
  std::vector<double> of_tokens;
  for (int token = -flags.warmup - 1; token < flags.runs; ++token) {
    const double seconds = text.add({text.next});
    if (token >= 0) of_tokens.push_back(seconds);
    progress.show(static_cast<double>(flags.warmup + token + 2) / (flags.warmup + flags.runs + 1));
  }

  const auto plan = nlohmann::ordered_json::parse(engine.report());
  const auto device = nlohmann::ordered_json::parse(context ? context->report() : "{}");
  nlohmann::ordered_json result{{"version", 1},
                                {"prompt_tokens", flags.prompt},
                                {"prompt_tokens_per_s", flags.prompt / median(of_prompts)},
                                {"tokens_per_s", 1 / median(of_tokens)},
                                {"median_ms", 1000 * median(of_tokens)},
                                {"first_frame_ms", first.count()},
                                {"runs", flags.runs},
                                {"precision", plan.at("precision")},
                                {"draws", plan.at("totals").at("draws")},
                                {"weight_bytes", plan.at("totals").at("constant_bytes")},
                                {"peak_rss_bytes", os::peak_memory_bytes()},
                                {"renderer", device.value("renderer", "")},
                                {"software", device.value("software", false)},
                                {"report", plan}};
  if (flags.profile) result["profile"] = nlohmann::ordered_json::parse(engine.profile(text.inputs_for({text.next})));
  if (flags.json) {
    std::cout << result.dump(2) << '\n';
  } else {
    print_rates(result);
    if (flags.profile) print_profile(result["profile"]);
  }
  return 0;
}

}  // namespace texelnet::program
