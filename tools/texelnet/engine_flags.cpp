#include "engine_flags.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "progress.hpp"
#include "texelnet/error.hpp"

namespace texelnet::program {
namespace {

Shape closed_shape(const TensorInfo& input) {
  Shape shape = input.shape;
  if (shape.size() > 1 && shape[0] == any_size) shape[0] = 1;
  if (std::count(shape.begin(), shape.end(), any_size) == 0) return shape;
  std::replace(shape.begin(), shape.end(), any_size, std::int64_t{224});
  throw std::runtime_error("the input \"" + input.name + "\" has open sizes (" + to_string(input.shape) +
                           "): give them, as in --shape " + input.name + "=" + to_string(shape));
}

std::string default_cache_folder() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  const char* caches = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  // NOLINTEND(concurrency-mt-unsafe)
  if (caches != nullptr && *caches != 0) return std::string(caches) + "/texelnet/engines";
  return home != nullptr ? std::string(home) + "/.cache/texelnet/engines" : "";
}

}  // namespace

std::optional<Context> open_context(const EngineFlags& flags) {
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
  options.precision(flags.precision).limits(flags.limits).frames_in_flight(flags.in_flight);
  options.backends(flags.backends).threads(flags.threads);
  options.tune(flags.tune).cache(flags.tune && flags.cache.empty() ? default_cache_folder() : flags.cache);
  for (const auto& [key, value] : flags.hints) options.hint(key, value);
  return options;
}

std::vector<TensorInfo> shaped_inputs(const Network& network, const EngineFlags& flags) {
  std::vector<TensorInfo> inputs = network.inputs();
  for (TensorInfo& input : inputs) {
    if (const auto given = flags.shapes.find(input.name); given != flags.shapes.end()) input.shape = given->second;
  }
  return inputs;
}

Engine build_engine(const Network& network, const std::optional<Context>& context, const EngineFlags& flags,
                    const std::vector<Tensor>& inputs) {
  // The engine names any of these that matches no input.
  std::map<std::string, Shape> shapes = flags.shapes;
  const std::vector<TensorInfo> declared = shaped_inputs(network, flags);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    shapes[declared[i].name] = i < inputs.size() ? inputs[i].shape() : closed_shape(declared[i]);
  }
  Options options = options_for(flags);
  for (const auto& [name, shape] : shapes) options.shape(name, shape);
  Progress progress("Building");
  options.progress([&](double done) { progress.show(done); });
  return context ? Engine(network, *context, options) : Engine(network, options);
}

}  // namespace texelnet::program
