#include "engine_flags.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "core/printable.hpp"
#include "picture/files.hpp"
#include "progress.hpp"
#include "system/path.hpp"
#include "system/system.hpp"
#include "texelnet/error.hpp"
#include "texelnet/model.hpp"

namespace texelnet::program {
namespace {

Shape closed_shape(const TensorInfo& input) {
  Shape shape = input.shape;
  if (shape.size() > 1 && shape[0] == any_size) shape[0] = 1;
  if (std::count(shape.begin(), shape.end(), any_size) == 0) return shape;
  std::replace(shape.begin(), shape.end(), any_size, std::int64_t{224});
  throw std::runtime_error("the input " + in_quotes(input.name) + " has open sizes (" + to_string(input.shape) +
                           "): give them, as in --shape " + printable(input.name) + "=" + to_string(shape));
}

std::string default_cache_folder() {
  const std::string caches = os::user_cache_folder();
  return caches.empty() ? "" : caches + "/texelnet/engines";
}

// So that a misspelt backend is one error, before any work.
void require_backends(const EngineFlags& flags) {
  Network network;
  network.output("constant", network.constant(Tensor({}, {0})));
  const Engine engine(network, Options().backends(flags.backends + ":reference"));
}

// The library takes a cache that it cannot write in silence, but here minutes of tuning would be lost each time.
void warn_unless_writable(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(os::path(folder), error);
  if (!error && os::may_write(folder)) return;
  std::cerr << "texelnet: warning: nothing can be kept in the cache folder \"" << folder << "\"\n";
}

void apply_precision_file(const std::string& path, Options& options) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  try {
    options.precision_choice(picture::read_file(path, most_bytes));
  } catch (const Error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

void save_precision(const Engine& engine, const std::string& path) {
  const std::string json = nlohmann::ordered_json::parse(engine.precision_choice()).dump(2) + "\n";
  picture::write_file_atomically(path, std::as_bytes(std::span(json)));
}

std::string own_name(const std::string& name, const std::vector<std::string>& names,
                     const std::vector<std::string>& aliases) {
  const auto alias = std::find(aliases.begin(), aliases.end(), name);
  const bool is_own = std::find(names.begin(), names.end(), name) != names.end();
  return is_own || alias == aliases.end() ? name : names[alias - aliases.begin()];
}

}  // namespace

std::string in_quotes(const std::string& name) { return '"' + printable(name) + '"'; }

std::optional<Context> open_context(const EngineFlags& flags) {
  require_backends(flags);
  std::string list = ":" + flags.backends + ":";
  std::replace_if(
      list.begin(), list.end(), [](char c) { return c == ',' || c == ' '; }, ':');
  if (list.find(":gl:") == std::string::npos) return std::nullopt;
  try {
    return Context::headless(flags.api);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::no_device || list == ":gl:" || flags.api != Api::any) throw;
    return std::nullopt;
  }
}

Options options_for(const EngineFlags& flags) {
  Options options;
  for (const auto& [name, value] : flags.named) options.set(name, value);
  options.frames_in_flight(flags.in_flight);
  if (!flags.precision_file.empty()) apply_precision_file(flags.precision_file, options);
  options.backends(flags.backends).threads(flags.threads);
  const std::string cache = flags.tune && flags.cache.empty() ? default_cache_folder() : flags.cache;
  if (flags.tune) warn_unless_writable(cache);
  options.tune(flags.tune).cache(cache);
  for (const auto& [input, output] : flags.states) options.state(output, input);
  for (const auto& [key, value] : flags.hints) options.hint(key, value);
  return options;
}

Network load_network(const std::string& model, EngineFlags& flags) {
  Network network = load_model(model, flags.signature);
  std::vector<std::string> inputs;
  for (const TensorInfo& input : network.inputs()) inputs.push_back(input.name);
  const auto own_input = [&](const std::string& name) { return own_name(name, inputs, network.input_aliases()); };
  for (const auto& [input, shape] : std::exchange(flags.shapes, {})) flags.shapes[own_input(input)] = shape;
  for (const auto& [input, output] : std::exchange(flags.states, {})) {
    flags.states[own_input(input)] = own_name(output, network.output_names(), network.output_aliases());
  }
  return network;
}

std::vector<TensorInfo> shaped_inputs(const Network& network, const EngineFlags& flags) {
  std::vector<TensorInfo> inputs = network.inputs();
  const auto input_called = [&](const std::string& name, const std::string& flag) -> TensorInfo& {
    std::string names;
    for (TensorInfo& each : inputs) {
      if (each.name == name) return each;
      names += (names.empty() ? "" : ", ") + printable(each.name);
    }
    throw std::runtime_error(flag + ": there is no input called " + in_quotes(name) + "; the inputs are: " + names);
  };
  for (const auto& [name, shape] : flags.shapes) input_called(name, "--shape").shape = shape;
  for (const auto& state : flags.states) input_called(state.first, "--state");
  return inputs;
}

Engine build_engine(const Network& network, const std::optional<Context>& context, const EngineFlags& flags,
                    const std::vector<Tensor>& inputs) {
  // Only a state can change its size from one of our frames to the next.
  Options options = options_for(flags).resizable(!flags.states.empty());
  auto given = inputs.begin();
  for (const TensorInfo& input : shaped_inputs(network, flags)) {
    const bool is_state = flags.states.count(input.name) != 0;
    options.shape(input.name, is_state                ? input.shape
                              : given != inputs.end() ? (given++)->shape()
                                                      : closed_shape(input));
  }
  if (flags.has("precision", "auto")) {
    if (inputs.empty()) {
      throw std::runtime_error(
          "--precision auto needs sample inputs: give `run` or `bench` a file for each input, "
          "or apply an earlier choice with --precision-file");
    }
    options.sample(inputs);
  }
  if (!flags.saved_precision.empty()) picture::check_writable(flags.saved_precision);

  Progress progress("Building");
  options.progress([&](double done) { progress.show(done); });
  Engine engine = context ? Engine(network, *context, options) : Engine(network, options);
  if (!flags.saved_precision.empty()) save_precision(engine, flags.saved_precision);
  return engine;
}

void print_precision_choice(const Engine& engine) {
  const auto choice = nlohmann::json::parse(engine.precision_choice());
  const auto print = [&](const char* heading, const char* field) {
    std::string names;
    for (const std::string name : choice.at(field)) names += (names.empty() ? "" : ", ") + name;
    std::cout << heading << (names.empty() ? "none" : names) << '\n';
  };
  print("Tensors kept in fp32: ", "tensors");
  print("Weights kept in fp32, by their layers' results: ", "weights");
}

}  // namespace texelnet::program
